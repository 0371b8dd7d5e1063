// The CANN package has a binary for each data type, and in it a kernel for each tiling key. CANN
// finds the keys by searching the preprocessed entry point for literals, so they are pasted
// together here and never computed.
#pragma once

// CANN launches a kernel even when there is nothing to do.
#define ASCEND_SCATTER_IDLE_KEY 0
// A kernel has two keys, made from its number in the registry. With the first it works on the
// data's own type. With the second it works on integers of the same width, as an overwrite does.
#define ASCEND_SCATTER_OWN_TYPE_KEY(number) number##0
#define ASCEND_SCATTER_AS_INTEGER_KEY(number) number##1
