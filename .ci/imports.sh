# shellcheck shell=bash disable=SC2154
# CI steps that feed rtusim files from other programs. .ci/run sets root and work.

# assimp draws a bare skeleton with triangles of its own, which do not count.
assimp_finds_triangles() {
    local info
    info=$(timeout 60 assimp info "$1" 2>&1) &&
        [[ $info =~ Primitive\ Types:[^$'\n']*triangles && $info != *SkeletonMaterial* ]]
}

# Each file replays, or else is refused with a cause and has no triangles for assimp's own tool.
step_models() {
    local file status replayed=0 refused=0 wrong=0
    build_variant gcc rtusim
    while IFS= read -r -d '' file; do
        status=0
        timeout 120 "$work/gcc/rtusim" run "$file" --frames 2 >"$work/model.log" 2>&1 || status=$?
        if [[ $status -eq 0 ]] && grep -q build_tlas "$work/model.log"; then
            replayed=$((replayed + 1))
        elif [[ $status -eq 2 ]] && grep -q "error: cannot read the mesh '.*': ." "$work/model.log" &&
            ! assimp_finds_triangles "$file"; then
            refused=$((refused + 1))
        else
            wrong=$((wrong + 1))
            echo "status $status from $file"
            head -n 3 "$work/model.log"
        fi
    done < <(find /usr/share/assimp/models -name invalid -prune -o \
        -type f -name '*.*' ! -iname '*.txt' -print0 | sort -z)

    echo "$replayed files replayed, $refused refused with a cause, $wrong wrong"
    [[ $replayed -gt 0 && $wrong -eq 0 ]]
}

# The test of the committed Vulkan capture, on one that is recorded now.
step_vulkan() {
    if ! command -v micromamba >/dev/null; then
        echo "SKIPPED: recording needs micromamba, to install a lavapipe that can trace rays"
        return
    fi
    build_variant gcc test_replay
    scripts/record-vulkan "$work/vulkan"
    RTUSIM_VULKAN_FIXTURE=$work/vulkan "$work/gcc/test_replay" --filter 'vulkan_fixture/*'
}
