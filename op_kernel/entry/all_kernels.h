// Every kernel in the registry.
#pragma once

#include "../strategies/direct.h"
#include "../strategies/flatten_coordinates.h"
#include "../strategies/merged.h"
#include "../strategies/merged_rows.h"
#include "../strategies/narrow_rows.h"
#include "../strategies/regroup.h"
#include "../strategies/row_sort.h"
#include "../strategies/rows.h"
#include "../strategies/scalar.h"
#include "../strategies/segments.h"
#include "../strategies/select.h"
#include "../strategies/sorted.h"
#include "../strategies/transposed.h"
