/* Microsoft's PC headers beside ours, where they are installed. */
#ifndef RTU_TESTS_API_D3D12_HEADERS_H
#define RTU_TESTS_API_D3D12_HEADERS_H

#include <criterion/criterion.h>

#include "rtusim/rtusim.h"

#ifdef RTU_HAVE_D3D12
/* d3d12.h needs the Windows types first. */
#include <wsl/winadapter.h>

#include <directx/d3d12.h>
#endif

#endif
