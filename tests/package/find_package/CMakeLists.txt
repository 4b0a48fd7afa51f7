cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(topiccomment 0.1 REQUIRED)

add_executable(consumer consumer.cpp)
target_link_libraries(consumer PRIVATE topiccomment::topiccomment)

if(TARGET topiccomment::mpi)
  add_executable(mpi_consumer mpi_consumer.cpp)
  target_link_libraries(mpi_consumer PRIVATE topiccomment::mpi)
endif()

if(TARGET topiccomment::cuda)
  add_executable(cuda_consumer cuda_consumer.cpp)
  target_link_libraries(cuda_consumer PRIVATE topiccomment::cuda)
endif()
