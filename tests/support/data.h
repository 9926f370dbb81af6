/* Real meshes, which are other people's and so not in the repository. */
#ifndef RTU_TESTS_DATA_H
#define RTU_TESTS_DATA_H

/*
 * The file of "spider", "house", "bunny", "engine", "apartment", "walker" or "dragon", valid until
 * the next call with that name. NULL if it is absent, or if this build reads no mesh files.
 *
 * scripts/fetch-data installs them. Downloads go to the folder named by RTUSIM_DATA, or to .data/.
 */
const char *test_mesh_path(const char *name);

/* A file of captures/ in the data folder, valid until the next call. NULL if it is absent. */
const char *test_capture_path(const char *name);

/* Inside a Criterion test: sets path to the mesh's file, or ends the test as skipped. */
#define TEST_MESH_OR_SKIP(path, name)                                                              \
    do {                                                                                           \
        (path) = test_mesh_path(name);                                                             \
        if (!(path))                                                                               \
            cr_skip_test("needs assimp and the mesh '%s'; see scripts/fetch-data", name);          \
    } while (0)

#endif
