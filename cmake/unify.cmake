# Compiles a target's sources as one unit for each folder. The compiler and clang-tidy spend most of their time on the
# libraries' headers, and so read them once a folder. Names in anonymous namespaces must differ within a folder.
function(carom_unify target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    file(STRINGS ${source} for_each_target REGEX "foreach_target")
    if(folder AND NOT IS_ABSOLUTE ${source} AND NOT for_each_target)
      string(MAKE_C_IDENTIFIER ${folder} group)
      # Clang's analyser looks into included sources only if the unit has this word in its name.
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource_${group})
    endif()
  endforeach()
endfunction()
