// Compiles the file ACRENDER_KERNELS once for each vector width, into the namespaces width16, width32
// and width64. ACRENDER_FOR_WIDTH(name) then picks one. Include <utility> and simd.hpp first.
//
// The kernels use the compiler's own vector types. Unlike Highway's dispatch, they load no library at
// the start of the process, and they have real vector code for a processor with nothing beyond SSE2.

namespace width16 {
constexpr std::size_t lanes = 16;
#define ACRENDER_KERNEL
#include "core/image/simd_vectors.inc"
#include ACRENDER_KERNELS
#undef ACRENDER_KERNEL
}  // namespace width16

#ifdef __x86_64__
namespace width32 {
constexpr std::size_t lanes = 32;
#define ACRENDER_KERNEL ACRENDER_TARGET_32
#include "core/image/simd_vectors.inc"
#include ACRENDER_KERNELS
#undef ACRENDER_KERNEL
}  // namespace width32

namespace width64 {
constexpr std::size_t lanes = 64;
#define ACRENDER_KERNEL ACRENDER_TARGET_64
#include "core/image/simd_vectors.inc"
#include ACRENDER_KERNELS
#undef ACRENDER_KERNEL
}  // namespace width64
#endif
