# The course, its solutions, the other examples and the manual's C++ snippets, as one program:
# compiled apart, each would instantiate the library again.

if(NOT Python3_FOUND)
  return()
endif()

set(root ${PROJECT_SOURCE_DIR})
file(GLOB programs CONFIGURE_DEPENDS ${root}/examples/*.cpp)
file(GLOB solutions CONFIGURE_DEPENDS ${root}/examples/solutions/*.cpp)
# test_manual.py checks that this names every page with C++ in it.
set(pages README.md docs/getting-started.md docs/library.md docs/live-site.md docs/own-model.md)
if(TOPICCOMMENT_MPI)
  list(APPEND pages docs/cluster.md)
endif()
list(TRANSFORM pages PREPEND ${root}/)
set(sources ${programs} ${solutions} ${pages})
add_custom_command(
  OUTPUT all_examples.cpp
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/unite.py all_examples.cpp ${sources}
  DEPENDS unite.py markdown_blocks.py ${sources}
  VERBATIM)

add_executable(all_examples all_examples.cpp)
target_include_directories(all_examples PRIVATE . ..)
target_compile_definitions(all_examples PRIVATE EMULATED_GPU)
target_compile_options(all_examples PRIVATE -O1)
target_link_libraries(all_examples PRIVATE ${topiccomment_own_library} emulated_cuda
                                           $<TARGET_NAME_IF_EXISTS:topiccomment::mpi>)

# A lesson's exit status says whether its claims held.
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  if(source IN_LIST solutions)
    string(APPEND name _solution)
  endif()
  add_test(NAME example_${name} COMMAND all_examples ${name} ${root}/examples/sample)
endforeach()
set_tests_properties(example_quick_start PROPERTIES PASS_REGULAR_EXPRESSION "^[^\n]*\n *0[.0-9]+  baking-")

python_test(manual examples/test_manual.py topiccomment_cli)
