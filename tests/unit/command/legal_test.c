/* Inputs that look wrong but are legal, beside their nearest illegal neighbours. */
#include "outcome.h"

Test(legal, empty_inputs_may_have_null_addresses_and_empty_buffers)
{
    rtu_expect_outcome(NULL,
                       "buffer nothing size=0\n"
                       "inputs none type=top_level instances=null count=0\n"
                       "inputs empty type=top_level instances=nothing count=0\n"
                       "triangles bare vertices=null vertex_count=0\n"
                       "inputs hollow type=bottom_level geometries=bare\n"
                       "build none dest=a scratch=s\nbuild empty dest=a+4096 scratch=s+8192\n"
                       "build hollow dest=b scratch=t\n",
                       "", 0);
}

Test(legal, an_instance_with_a_null_blas_is_not_judged)
{
    rtu_expect_outcome(NULL, "build scene dest=a scratch=s\n", "", 0);
    rtu_expect_outcome(NULL,
                       "build in dest=b scratch=t\nbarrier uav\nwrite inst+56 u64 b\n"
                       "build scene dest=a scratch=s\n",
                       "instance-singular:24 instance-mask-zero:24", 0);
}

Test(legal, the_last_vertex_needs_no_alpha)
{
    rtu_expect_outcome(
        NULL,
        "triangles fits vertices=v+65536-22 vertex_count=3 format=r16g16b16a16_float\n"
        "triangles over vertices=v+65536-20 vertex_count=3 format=r16g16b16a16_float\n"
        "inputs good type=bottom_level geometries=fits\n"
        "inputs bad type=bottom_level geometries=over\n"
        "build good dest=a scratch=s\nbuild bad dest=b scratch=t\n",
        "range-mapped:26", 1);
}

Test(legal, an_update_may_end_its_chain_but_not_shrink)
{
    rtu_expect_outcome(NULL,
                       "inputs fewer type=top_level instances=inst count=0 flags=allow_update\n"
                       "inputs last type=top_level instances=inst count=1 flags=perform_update\n"
                       "build scene dest=a scratch=s\nbarrier uav\n"
                       "build fewer dest=a source=a scratch=s flags=perform_update\n"
                       "build last dest=a source=a scratch=s\nbarrier uav\n"
                       "build last dest=a source=a scratch=s\n",
                       "update-count-match:25 update-not-allowed:28", 2);
}

Test(legal, a_deserialized_tlas_needs_its_blases_only_for_an_update)
{
    rtu_expect_outcome(NULL,
                       "build in dest=a scratch=s\nbarrier uav\ninstance inst blas=a\n"
                       "build scene dest=b scratch=s\nbarrier uav\n"
                       "copy serialize dest=info source=b\n"
                       "barrier transition info before=unordered_access "
                       "after=non_pixel_shader_resource\n"
                       "write info+56 u64 a+4096\ninstance inst blas=a+4096\n"
                       "copy deserialize dest=b+4096 source=info\nbarrier uav\n"
                       "build scene dest=b source=b+4096 scratch=s flags=perform_update\n"
                       "copy clone dest=a+4096 source=a\nbarrier uav\n"
                       "build scene dest=b source=b+4096 scratch=s flags=perform_update\n",
                       "deserialize-blas-missing:32", 0);
}
