find_package(Catch2 REQUIRED)
find_package(Python3 3.9 COMPONENTS Interpreter)

if(Catch2_VERSION VERSION_LESS 3)
  add_library(test_main STATIC support/main.cpp)
  target_link_libraries(test_main PUBLIC Catch2::Catch2)
  target_compile_options(test_main PRIVATE -O0)
else()
  add_library(test_main ALIAS Catch2::Catch2WithMain)
endif()

add_library(test_support INTERFACE)
target_include_directories(test_support INTERFACE .)
target_compile_definitions(test_support INTERFACE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support INTERFACE ${topiccomment_own_library} test_main)

# One CTest test for each Catch2 tag. It sets `untested_tags` to a filter for all the others.
function(catch_tests program prefix)
  foreach(tag ${ARGN})
    add_test(NAME ${prefix}${tag} COMMAND ${program} --warn NoAssertions "[${tag}]")
    set_tests_properties(${prefix}${tag} PROPERTIES FAIL_REGULAR_EXPRESSION "No test cases matched")
  endforeach()
  list(JOIN ARGN "]~[" listed)
  set(untested_tags "~[${listed}]" PARENT_SCOPE)
endfunction()

function(python_test name script program)
  add_test(NAME ${name} COMMAND ${Python3_EXECUTABLE} -B ${PROJECT_SOURCE_DIR}/tests/${script} ${ARGN})
  set(environment PROGRAM=$<TARGET_FILE:${program}> BUILD_DIR=${PROJECT_BINARY_DIR}
                  CXX=${CMAKE_CXX_COMPILER} CMAKE=${CMAKE_COMMAND})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" DISABLED $<NOT:$<BOOL:${Python3_FOUND}>>)
endfunction()

if(TOPICCOMMENT_GPU_TESTS_ONLY)
  add_subdirectory(cuda)
  return()
endif()

if(TARGET topiccomment_precompiled_first)
  target_compile_options(cli_common PRIVATE -O1)
  # It only queues work, and optimising it would take longer than all of its tests.
  target_compile_options(topiccomment_handles_cuda PRIVATE -O0)
endif()

add_executable(
  library_tests
  core/core_test.cpp
  autograd/check_gradient_test.cpp
  autograd/tape_test.cpp
  ops/operations_test.cpp
  ops/pytorch_test.cpp
  optim/adam_test.cpp
  search/approximate_test.cpp
  search/score_search_test.cpp
  search/search_test.cpp
  text/markup_test.cpp
  text/text_test.cpp
  text/words_test.cpp
  models/word_rules_test.cpp
  models/network_test.cpp
  models/training_test.cpp
  models/baselines_test.cpp
  models/reply_network_test.cpp
  models/reply_search_test.cpp
  models/reply_model_test.cpp
  models/reply_choice_test.cpp
  models/checkpoint_test.cpp
  models/encoder_test.cpp
  distributed/collectives_test.cpp
  distributed/training_test.cpp
  eval/metrics_test.cpp
  eval/evaluate_test.cpp
  storage/files_test.cpp
  index/snapshot_test.cpp
  index/upgrade_test.cpp
  io/npy_test.cpp
  io/parameters_test.cpp
  io/records_test.cpp
  io/readers/files_test.cpp
  io/readers/json_test.cpp
  io/readers/sources_test.cpp
  io/readers/tables_test.cpp
  io/readers/xml_test.cpp
  options/options_test.cpp
  commenter/commenter_test.cpp
  commenter/recall_test.cpp
  commenter/updates_test.cpp
  commenter/sources_test.cpp
  commenter/vectors_test.cpp
  commenter/erasing_test.cpp
  commenter/writers_test.cpp
  commenter/reindex_test.cpp
  commenter/concurrency_test.cpp
  commenter/crash_test.cpp
  commenter/shards_test.cpp
  support/allocations.cpp
  support/disk_faults.cpp)
target_link_libraries(library_tests PRIVATE test_support topiccomment_own_flags)
# It takes far longer to compile than to run. The program's tests cover optimised code.
target_compile_options(library_tests PRIVATE -O1)
target_link_options(library_tests PRIVATE LINKER:--wrap=malloc,--wrap=aligned_alloc,--wrap=_Znwm)
target_link_options(library_tests PRIVATE LINKER:--wrap=write,--wrap=fsync,--wrap=close,--wrap=rename,--wrap=unlink)
# As one file, the library's templates are compiled once.
set_target_properties(library_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(support/allocations.cpp support/disk_faults.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
catch_tests(library_tests "" core autograd operations optim search text network training baselines metrics evaluate
            files records commenter reply_network reply_search replies checkpoints teams tables updates concurrency
            crashes shards sources vectors index markup exports options)
add_test(NAME other_tags COMMAND library_tests "${untested_tags}")
set_tests_properties(other_tags PROPERTIES PASS_REGULAR_EXPRESSION "No test cases matched|All tests passed")

python_test(command_line cli/test_command_line.py topiccomment_cli)
python_test(command_line_exports cli/test_exports.py topiccomment_cli)
python_test(command_line_models cli/test_models.py topiccomment_cli)
python_test(command_line_replies cli/test_replies.py topiccomment_cli)
python_test(command_line_live_site cli/test_live_site.py topiccomment_cli)
python_test(command_line_requests cli/test_requests.py topiccomment_cli)
python_test(command_line_sources cli/test_sources.py topiccomment_cli)
python_test(command_line_vectors cli/test_vectors.py topiccomment_cli)
python_test(command_line_safe_defaults cli/test_safe_defaults.py topiccomment_cli)
python_test(command_line_words cli/test_words.py topiccomment_cli)
python_test(command_line_report cli/test_report.py topiccomment_cli)
if(TOPICCOMMENT_MPI)
  python_test(mpi_search cli/test_mpi_search.py topiccomment_cli)
  python_test(mpi_training cli/test_mpi_training.py topiccomment_cli)
endif()
python_test(compile_errors autograd/test_compile_errors.py topiccomment_cli)
python_test(formats cli/test_formats.py topiccomment_cli)
python_test(headers package/test_headers.py topiccomment_cli)
add_subdirectory(workbench)
python_test(boundary package/test_boundary.py topiccomment_cli)
python_test(consumers package/test_consumers.py topiccomment_cli)
python_test(other_processors cpu/test_other_processors.py topiccomment_cli)
set_tests_properties(headers consumers other_processors PROPERTIES LABELS build COST 100)

if(TOPICCOMMENT_SANITIZE AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_subdirectory(fuzz)
  # ThreadSanitizer cannot share a program with AddressSanitizer.
  add_executable(thread_tests commenter/concurrency_test.cpp)
  target_link_libraries(thread_tests PRIVATE test_support)
  target_compile_options(thread_tests PRIVATE -O0 -fsanitize=thread)
  target_link_options(thread_tests PRIVATE -fsanitize=thread)
  catch_tests(thread_tests tsan_ concurrency)
endif()

add_subdirectory(emulator)
add_subdirectory(cuda)

if(TARGET topiccomment_precompiled_first AND TARGET emulated_cuda)
  add_executable(compiled_tests compiled/compiled_test.cpp $<TARGET_OBJECTS:topiccomment_handles>
                                $<TARGET_OBJECTS:topiccomment_handles_cuda>)
  target_link_libraries(compiled_tests PRIVATE emulated_cuda test_support topiccomment_own_flags)
  target_compile_options(compiled_tests PRIVATE -O0)
  catch_tests(compiled_tests "" compiled)
endif()

if(TOPICCOMMENT_PYTHON)
  add_test(NAME python COMMAND ${Python_EXECUTABLE} -B -m pytest -q -p no:cacheprovider
           WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()

if(TOPICCOMMENT_EXAMPLES)
  add_subdirectory(examples)
endif()
