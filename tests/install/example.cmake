# Installs Carom, builds the example as a project of its own against the installation, and runs it.
set(work ${BUILD_DIR}/tests/installed)
file(REMOVE_RECURSE ${work})

function(must_run)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

must_run(${CMAKE_COMMAND} --install ${BUILD_DIR} --prefix ${work}/prefix)
must_run(${work}/prefix/bin/carom check billiards)
must_run(${CMAKE_COMMAND} -S ${SOURCE_DIR}/examples/pressure -B ${work}/build -DCMAKE_PREFIX_PATH=${work}/prefix
         -DCMAKE_CXX_COMPILER=${COMPILER})
must_run(${CMAKE_COMMAND} --build ${work}/build)
must_run(${work}/build/pressure)

# Kolafa and Rottner give 4.1047 for 1024 disks at this density; the example's error bar is about 0.003.
if(NOT output MATCHES "Z = ([0-9.]+)" OR CMAKE_MATCH_1 LESS 4.09 OR CMAKE_MATCH_1 GREATER 4.12)
  message(FATAL_ERROR "The example printed: ${output}")
endif()
