# Makes the simulator see the scalar work of the kernels in some source files. See
# sim/timing/function_calls.h. Only g++ can leave out the simulator's own functions. With another
# compiler nothing is counted, and modelled times are NaN.

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  message(WARNING "Only g++ can count a kernel's scalar work, so this build has no modelled times")
endif()

function(count_scalar_work)
  # g++ searches each path for these. They are relative, because ccache shortens the paths.
  file(GLOB_RECURSE uncounted CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
       ${PROJECT_SOURCE_DIR}/sim/*.h ${PROJECT_SOURCE_DIR}/chip/*.h)
  list(APPEND uncounted /include/) # The system's headers.
  list(JOIN uncounted , uncounted)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set_property(SOURCE ${ARGN} APPEND PROPERTY COMPILE_OPTIONS -finstrument-functions
                 -finstrument-functions-exclude-file-list=${uncounted})
  endif()
endfunction()
