# Reads the kernels from the registry. Sets `kernels` to their names, and for each name
# <name>_tiling, <name>_types, <name>_number and <name>_part. The part is the file in strategies/
# that has the kernel: a strategy's own, or one that several share.

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH source_root)
set(registry ${source_root}/op_kernel/contract/registry.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${registry})
file(GLOB contracts CONFIGURE_DEPENDS ${source_root}/op_kernel/contract/strategies/*.h)

set(parts "")
foreach(contract ${contracts})
  cmake_path(GET contract STEM part)
  list(APPEND parts ${part})
  file(STRINGS ${contract} structs REGEX "^struct [A-Za-z]+Tiling ")
  foreach(struct ${structs})
    string(REGEX MATCH "[A-Za-z]+Tiling" tiling "${struct}")
    set(part_of_${tiling} ${part})
  endforeach()
endforeach()

set(kernels "")
set(row_pattern "X\\(k[A-Za-z]+, ([a-z_]+), ([A-Za-z]+Tiling), (k[A-Za-z0-9]+), [a-z]+, ([0-9]+)\\)")
file(READ ${registry} text)
string(REGEX MATCHALL "${row_pattern}" rows "${text}")
foreach(row ${rows})
  string(REGEX MATCH "${row_pattern}" row "${row}")
  list(APPEND kernels ${CMAKE_MATCH_1})
  set(${CMAKE_MATCH_1}_tiling ${CMAKE_MATCH_2})
  set(${CMAKE_MATCH_1}_types ${CMAKE_MATCH_3})
  set(${CMAKE_MATCH_1}_number ${CMAKE_MATCH_4})
  set(${CMAKE_MATCH_1}_part ${part_of_${CMAKE_MATCH_2}})
endforeach()

# Writes the translation unit of a direct launch, and sets `source` to its path.
function(write_kernel_source kernel directory)
  set(tiling ${${kernel}_tiling})
  set(types ${${kernel}_types})
  set(part ${${kernel}_part})
  set(source ${directory}/${part}/${kernel}.asc PARENT_SCOPE)
  configure_file(${source_root}/op_kernel/entry/kernel.asc.in ${directory}/${part}/${kernel}.asc @ONLY)
endfunction()
