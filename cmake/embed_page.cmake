# The page's modules become one script, so that building needs no JavaScript tools. Their top-level names must differ.
function(carom_join_modules result)
  set(joined "")
  foreach(path IN LISTS ARGN)
    file(READ ${path} module)
    string(REGEX REPLACE "\nimport [^;]*;" "" module "\n${module}")
    string(REPLACE "\nexport " "\n" module "${module}")
    string(APPEND joined "${module}")
  endforeach()
  set(${result} "${joined}" PARENT_SCOPE)
endfunction()

# Writes a source file that defines page_template(). The build runs again when the page changes.
function(carom_embed_page output)
  set(folder ${PROJECT_SOURCE_DIR}/src/viewer/page)
  file(GLOB modules CONFIGURE_DEPENDS ${folder}/*.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${modules} ${folder}/page.html ${folder}/page.css)
  carom_join_modules(script ${modules})
  file(READ ${folder}/page.css style)
  set(data ")page\"sv, R\"page(")
  file(READ ${folder}/page.html page)
  string(CONFIGURE "${page}" page @ONLY)
  file(WRITE ${output}.new "#include \"viewer/page_template.hpp\"

carom::viewer::PageTemplate carom::viewer::page_template() {
  using namespace std::string_view_literals;
  return {R\"page(${page})page\"sv};
}
")
  file(COPY_FILE ${output}.new ${output} ONLY_IF_DIFFERENT)
  set_source_files_properties(${output} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
endfunction()
