# Finds the CANN toolkit that set_env.sh has chosen, for both device builds. Nothing is taken from
# elsewhere, so that two toolkits never mix. What is lacking goes into `missing`, and
# stop_if_missing names it all at once.

set(oldest_cann 8.5)
set(cann_root "$ENV{ASCEND_HOME_PATH}")
set(missing "")

macro(note_missing what cure)
  string(APPEND missing "\n  - ${what}: ${cure}")
endmacro()

function(stop_if_missing product)
  if(missing)
    message(FATAL_ERROR "${product} needs:${missing}\n")
  endif()
endfunction()

# The other arguments are the file's possible places in the toolkit. With no toolkit at all, its
# parts are not worth listing.
macro(find_in_cann variable what name)
  if(IS_DIRECTORY "${cann_root}")
    find_file(${variable} ${name} PATHS ${cann_root} PATH_SUFFIXES ${ARGN} NO_DEFAULT_PATH NO_CACHE)
    if(NOT ${variable})
      note_missing("${what}" "not in ${cann_root}; install the CANN toolkit, not only its runtime")
    endif()
  endif()
endmacro()

if(NOT IS_DIRECTORY "${cann_root}")
  note_missing("CANN ${oldest_cann} or later"
               "ASCEND_HOME_PATH is '${cann_root}'; install CANN and source its set_env.sh")
endif()

find_in_cann(cann_version_file "compiler/version.info" version.info compiler)
if(cann_version_file)
  # Before 8.5, Version is an internal number, no higher than the release, and version_dir is the
  # release: 7.7.0.1.238 and 8.1.RC1. Since then, Version is the release and version_dir is "cann".
  file(STRINGS ${cann_version_file} releases REGEX "^(Version|version_dir)=[0-9]")
  list(TRANSFORM releases REPLACE "^.*=" "")
  list(POP_BACK releases cann_release)
  if(NOT "${cann_release}" VERSION_GREATER_EQUAL oldest_cann)
    note_missing("CANN ${oldest_cann} or later" "found '${cann_release}' in ${cann_root}")
  elseif("${cann_release}" VERSION_LESS 9.0)
    message(WARNING "CANN ${cann_release} is untried: nothing was checked against its headers.")
  endif()
endif()

find_in_cann(bisheng "the bisheng compiler" bisheng ${CMAKE_SYSTEM_PROCESSOR}-linux/ccec_compiler/bin
             tools/bisheng_compiler/bin bin)

# The kernel sets every flag itself, and the compiler's own flags would double them. A kernel may
# outgrow the reach of a plain jump or call.
set(no_auto_sync --cce-auto-sync=off)
set(long_jumps -mllvm -cce-aicore-jump-expand=true)

# The user's settings, which docs/first-day.md describes. They are read from the environment, so that
# they reach both builds in the same way, through pip too.
include(${CMAKE_CURRENT_LIST_DIR}/Kernels.cmake)
string(REGEX MATCHALL "[^, ]+" left_out "$ENV{ASCEND_SCATTER_LEAVE_OUT}")
foreach(name IN LISTS left_out)
  if(NOT name IN_LIST parts)
    list(JOIN parts ", " known)
    note_missing("known names in ASCEND_SCATTER_LEAVE_OUT" "'${name}' is none of ${known}")
  endif()
endforeach()
set(built_kernels "")
set(absent_bits 0)
foreach(kernel ${kernels})
  if(${kernel}_part IN_LIST left_out)
    math(EXPR absent_bits "${absent_bits} | (1 << ${${kernel}_number})")
  else()
    list(APPEND built_kernels ${kernel})
  endif()
endforeach()
set(absent_kernels -DASCEND_SCATTER_ABSENT_KERNELS=${absent_bits})
set(user_flags "$ENV{ASCEND_SCATTER_KERNEL_FLAGS}")
