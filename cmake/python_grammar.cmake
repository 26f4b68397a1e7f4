# tree-sitter, with its grammar for Python. Debian 12 packages the first but not the second, so that
# comes from its makers' npm package. To build with no network, unpack the package yourself and
# name its folder in PYTHON_GRAMMAR.
set(grammar_version 0.21.0)  # the newest that Debian's tree-sitter 0.20 can load
set(grammar_sha256 787841ada211201c4d7b4f4c3115f31bd7e7ed97cc76986b0ef108035ffa7ef2)
set(PYTHON_GRAMMAR "" CACHE PATH "The unpacked npm package tree-sitter-python ${grammar_version}")

set(grammar "${PYTHON_GRAMMAR}")
if(NOT grammar)
  set(download "${PROJECT_BINARY_DIR}/python-grammar")
  set(grammar "${download}/package")
  if(NOT EXISTS "${grammar}/src/parser.c")
    file(MAKE_DIRECTORY "${download}")
    execute_process(COMMAND npm pack --loglevel=error tree-sitter-python@${grammar_version}
                    WORKING_DIRECTORY "${download}" OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
    set(archive "${download}/tree-sitter-python-${grammar_version}.tgz")
    file(SHA256 "${archive}" sum)
    if(NOT sum STREQUAL grammar_sha256)
      message(FATAL_ERROR "${archive} does not have the expected checksum")
    endif()
    file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${download}")
  endif()
endif()
configure_file("${grammar}/LICENSE" "${PROJECT_BINARY_DIR}/python-grammar.LICENSE" COPYONLY)

enable_language(C)
warpsight_archives(dep_tree_sitter tree-sitter)
add_library(dep_python_parser STATIC "${grammar}/src/parser.c" "${grammar}/src/scanner.c")
target_include_directories(dep_python_parser PRIVATE "${grammar}/src")
target_compile_options(dep_python_parser PRIVATE -w)
target_link_libraries(dep_python_parser PUBLIC dep_tree_sitter)
