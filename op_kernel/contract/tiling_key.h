// The CANN package has a binary for each data type, and in it a kernel for each tiling key. CANN
// finds the keys by searching the preprocessed entry point for literals, so they are pasted
// together here and never computed.
#pragma once

// CANN launches a kernel even when there is nothing to do.
#define ASCEND_SCATTER_IDLE_KEY 0
// From a strategy's number in the registry: its kernel for the data's own type, and for the integer
// type as which the host has an overwrite move the data.
#define ASCEND_SCATTER_OWN_TYPE_KEY(number) number##0
#define ASCEND_SCATTER_AS_INTEGER_KEY(number) number##1
