find_package(CLI11 2 REQUIRED)

include(report/EmbedPage.cmake)
set(report_page ${CMAKE_CURRENT_BINARY_DIR}/report_page.cpp)

add_library(
  cli_common OBJECT
  arguments.cpp checkpoints.cpp evaluation_table.cpp input.cpp json_rows.cpp main.cpp messages.cpp on_cpu.cpp
  output.cpp report/report.cpp report/results.cpp requests.cpp ${report_page} terminal.cpp)
set_target_properties(cli_common PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(on_cpu.cpp ${report_page} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(cli_common PRIVATE TOPICCOMMENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(cli_common PUBLIC ${topiccomment_own_library} topiccomment_own_flags CLI11::CLI11)

# Plain C++: the tests link the same object with the emulator.
add_library(cli_cuda OBJECT EXCLUDE_FROM_ALL on_cuda.cpp)
target_link_libraries(cli_cuda PUBLIC ${topiccomment_own_library} topiccomment_own_flags)

if(TOPICCOMMENT_MPI)
  add_library(cli_job OBJECT with_mpi.cpp)
  target_link_libraries(cli_job PUBLIC topiccomment::mpi)
else()
  add_library(cli_job OBJECT without_mpi.cpp)
endif()
target_link_libraries(cli_job PUBLIC topiccomment::core topiccomment_own_flags)

add_executable(topiccomment_cli)
set_target_properties(topiccomment_cli PROPERTIES OUTPUT_NAME topiccomment INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(topiccomment_cli PRIVATE cli_common cli_job)
if(TOPICCOMMENT_CUDA)
  target_link_libraries(topiccomment_cli PRIVATE cli_cuda topiccomment::cuda)
else()
  target_sources(topiccomment_cli PRIVATE without_cuda.cpp)
endif()
if(BUILD_SHARED_LIBS)
  set_target_properties(topiccomment_cli PROPERTIES INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR})
endif()
if(TOPICCOMMENT_INSTALL)
  install(TARGETS topiccomment_cli)
endif()
