# The course, quick_start and the manual's C++ snippets, as one program: compiled apart, each would
# instantiate the library again.

if(NOT Python3_FOUND)
  return()
endif()

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/*.cpp)
set(pages README.md docs/getting-started.md docs/library.md)
list(TRANSFORM pages PREPEND ${PROJECT_SOURCE_DIR}/)
add_custom_command(
  OUTPUT all_examples.cpp
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/unite.py all_examples.cpp ${sources} ${pages}
  DEPENDS unite.py markdown_blocks.py ${sources} ${pages}
  VERBATIM)

add_executable(all_examples all_examples.cpp)
target_include_directories(all_examples PRIVATE . ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(all_examples PRIVATE EMULATED_GPU)
target_compile_options(all_examples PRIVATE -O1)
target_link_libraries(all_examples PRIVATE ${topiccomment_own_library} emulated_cuda)

# A lesson's exit status says whether its claims held.
foreach(source ${sources} ${pages})
  get_filename_component(name ${source} NAME_WE)
  add_test(NAME example_${name} COMMAND all_examples ${name} ${PROJECT_SOURCE_DIR}/examples/sample)
endforeach()
set_tests_properties(example_quick_start PROPERTIES PASS_REGULAR_EXPRESSION "^[^\n]*\n *0[.0-9]+  baking-")

python_test(manual examples/test_manual.py topiccomment_cli)
