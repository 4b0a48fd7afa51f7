# The numeric core alone: from the source at URL if one is given, or else from an installed package.

cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

if(URL)
  include(FetchContent)
  set(TOPICCOMMENT_CORE_ONLY ON)
  FetchContent_Declare(topiccomment GIT_REPOSITORY ${URL} GIT_TAG main)
  FetchContent_MakeAvailable(topiccomment)
else()
  find_package(topiccomment 0.1 REQUIRED COMPONENTS core)
endif()

add_executable(consumer core_consumer.cpp)
target_link_libraries(consumer PRIVATE topiccomment::core)
