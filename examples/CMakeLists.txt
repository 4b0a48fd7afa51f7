# A program for each source. The tests compile them all as one, so their build leaves these out
# until one is asked for by name.
function(example name source)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ${topiccomment_own_library} topiccomment_own_flags ${ARGN})
  set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ${TOPICCOMMENT_TESTS})
endfunction()

example(quick_start quick_start.cpp)
example(classifier classifier.cpp)
foreach(name 01_autograd 02_own_operation 03_sparse_layer 04_reparameterisation 05_dirichlet
             06_topic_model 07_search 08_joint_training 09_topic_gate 11_embedding 12_default_search
             13_attention_classifier)
  example(${name} ${name}.cpp)
  example(${name}_solution solutions/${name}.cpp)
endforeach()

find_package(Boost 1.70 QUIET CONFIG COMPONENTS context)
if(TARGET Boost::context)
  if(NOT TOPICCOMMENT_TESTS)
    add_subdirectory(${PROJECT_SOURCE_DIR}/tests/emulator emulator EXCLUDE_FROM_ALL)
  endif()
  example(10_cuda_ladders 10_cuda_ladders.cpp emulated_cuda)
  target_compile_definitions(10_cuda_ladders PRIVATE EMULATED_GPU)
  example(10_cuda_ladders_solution solutions/10_cuda_ladders.cpp emulated_cuda)
else()
  message(WARNING "10_cuda_ladders is left out: its emulator needs Boost.Context (libboost-context-dev)")
endif()
if(TOPICCOMMENT_CUDA)
  example(10_cuda_ladders_gpu 10_cuda_ladders.cpp topiccomment::cuda)
endif()
