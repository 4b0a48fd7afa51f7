add_executable(fuzz main.cpp records.cpp stored_files.cpp)
target_include_directories(fuzz PRIVATE ..)
target_compile_definitions(fuzz PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(fuzz PRIVATE -fsanitize=fuzzer)
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
target_link_libraries(fuzz PRIVATE topiccomment::topiccomment topiccomment_own_flags)

foreach(reader model index parameters npy text json table xml yaml page markup packed)
  add_test(NAME fuzz_${reader} COMMAND ${Python3_EXECUTABLE} -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py
                                       $<TARGET_FILE:fuzz> ${reader} -seed=1 -max_total_time=4)
endforeach()
