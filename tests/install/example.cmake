# Installs Carom, builds each example as a project of its own against the installation, and runs it.
set(work ${BUILD_DIR}/tests/installed)
file(REMOVE_RECURSE ${work})
file(MAKE_DIRECTORY ${work})

function(must_run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(output "${output}" PARENT_SCOPE)
endfunction()

must_run(${CMAKE_COMMAND} --install ${BUILD_DIR} --prefix ${work}/prefix)
must_run(${work}/prefix/bin/carom check billiards)
foreach(example pressure thermostat)
  must_run(${CMAKE_COMMAND} -S ${SOURCE_DIR}/examples/${example} -B ${work}/${example}
           -DCMAKE_PREFIX_PATH=${work}/prefix -DCMAKE_CXX_COMPILER=${COMPILER})
  must_run(${CMAKE_COMMAND} --build ${work}/${example})
endforeach()

# With a band of 1 K the heater switches at t = 5 log(25/14) = 2.899, and then after each further 5 log(16/14) = 0.668:
# 11 times by t = 10. With 2 K, at 5 log(25/13) = 3.270 and after each 5 log(17/13) = 1.341: 6 times.
must_run(${work}/thermostat/thermostat)
string(REGEX MATCHALL "\n[12] +[0-9.]+" rows "${output}")
# The temperatures at t = 10 follow from those times.
if(NOT rows MATCHES "1 +19.6981.*2 +18.0806" OR NOT EXISTS ${work}/thermostat.h5)
  message(FATAL_ERROR "The thermostat printed: ${output}")
endif()

must_run(${work}/pressure/pressure)

# Kolafa and Rottner give 4.1047 for 1024 disks at this density; the example's error bar is about 0.003.
if(NOT output MATCHES "Z = ([0-9.]+)" OR CMAKE_MATCH_1 LESS 4.09 OR CMAKE_MATCH_1 GREATER 4.12)
  message(FATAL_ERROR "The example printed: ${output}")
endif()
