find_package(CLI11 2 REQUIRED)

add_library(cli_common OBJECT arguments.cpp checkpoints.cpp evaluation_table.cpp input.cpp main.cpp on_cpu.cpp output.cpp terminal.cpp)
set_target_properties(cli_common PROPERTIES UNITY_BUILD ON)
set_source_files_properties(on_cpu.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(cli_common PRIVATE TOPICCOMMENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(cli_common PUBLIC topiccomment::topiccomment topiccomment_own_flags CLI11::CLI11)

# Plain C++: the tests link the same object with the emulator.
add_library(cli_cuda OBJECT EXCLUDE_FROM_ALL on_cuda.cpp)
target_link_libraries(cli_cuda PUBLIC topiccomment::topiccomment topiccomment_own_flags)

add_executable(topiccomment_cli)
set_target_properties(topiccomment_cli PROPERTIES OUTPUT_NAME topiccomment INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(topiccomment_cli PRIVATE cli_common)
if(TOPICCOMMENT_CUDA)
  target_link_libraries(topiccomment_cli PRIVATE cli_cuda topiccomment::cuda)
else()
  target_sources(topiccomment_cli PRIVATE without_cuda.cpp)
endif()
if(TOPICCOMMENT_INSTALL)
  install(TARGETS topiccomment_cli)
endif()
