// Every device function is marked with one of these. Since CANN 9, `inline` is only a hint, and
// Huawei's manual advises that calls go no more than four deep.
#pragma once

// A build may choose another definition.
#ifndef SCATTER_INLINE
#define SCATTER_INLINE __aicore__ inline __attribute__((always_inline))
#endif

// For a large function with several callers, because the instruction cache holds only 16 KiB.
// Such calls go at most two deep. CANN 8 turns `inline` into always_inline, so a free function that
// is no template is also declared `static`.
#ifdef ASCEND_SCATTER_INLINE_ALL
#define SCATTER_NOINLINE SCATTER_INLINE
#else
#define SCATTER_NOINLINE __aicore__ __attribute__((noinline, unused))
#endif
