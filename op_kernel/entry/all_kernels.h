// Every kernel in the registry.
#pragma once

#include "../strategies/bucketed.h"
#include "../strategies/direct.h"
#include "../strategies/flatten_coordinates.h"
#include "../strategies/merged_rows.h"
#include "../strategies/partial.h"
#include "../strategies/regroup.h"
#include "../strategies/rows.h"
#include "../strategies/scalar_tiles.h"
#include "../strategies/segments.h"
#include "../strategies/select.h"
#include "../strategies/sorted.h"
#include "../strategies/transposed.h"
