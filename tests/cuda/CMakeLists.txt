add_library(device_cases OBJECT device_test.cpp)
target_link_libraries(device_cases PUBLIC test_support topiccomment_own_flags)
target_compile_options(device_cases PRIVATE -O1)

if(TARGET emulated_cuda)
  add_executable(emulated_tests on_emulator.cpp emulator_test.cpp limits_test.cpp costs_test.cpp)
  target_link_libraries(emulated_tests PRIVATE device_cases emulated_cuda)
  catch_tests(emulated_tests emulated_ operations search scores training emulator)
endif()

# The sanitizers see the kernels above, and the commands on the CPU.
if(TARGET emulated_cuda AND NOT TOPICCOMMENT_SANITIZE)
  # It only queues work, and optimising it would take longer than all of its tests.
  target_compile_options(cli_cuda PRIVATE -O0)
  add_executable(topiccomment_emulated)
  target_link_libraries(topiccomment_emulated PRIVATE cli_common cli_job cli_cuda emulated_cuda)
  python_test(emulated_command_line cli/test_devices.py topiccomment_emulated)
  if(TOPICCOMMENT_MPI)
    python_test(emulated_mpi_training cli/test_mpi_training.py topiccomment_emulated cuda)
  endif()
endif()

if(TOPICCOMMENT_CUDA)
  add_executable(gpu_tests on_hardware.cpp skip_without_gpu.cpp)
  target_link_libraries(gpu_tests PRIVATE device_cases topiccomment::cuda)
  target_link_options(gpu_tests PRIVATE LINKER:--wrap=main)
  catch_tests(gpu_tests gpu_ operations search scores training)
  python_test(gpu_command_line cli/test_devices.py topiccomment_cli)
  set_tests_properties(gpu_operations gpu_search gpu_scores gpu_training gpu_command_line
                       PROPERTIES SKIP_RETURN_CODE 77)
endif()
