cmake_minimum_required(VERSION 3.22)
project(consumer LANGUAGES CXX)

find_package(topiccomment 0.1 REQUIRED COMPONENTS precompiled)

add_executable(consumer ${SOURCE})
target_link_libraries(consumer PRIVATE topiccomment::precompiled)
