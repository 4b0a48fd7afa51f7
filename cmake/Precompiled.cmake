# topiccomment::precompiled: what compiled.hpp declares, and the costly templates of the other
# headers, compiled already. BUILD_SHARED_LIBS makes it a shared library.

function(topiccomment_precompiled_part name)
  add_library(${name} OBJECT ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${name} PRIVATE topiccomment::topiccomment)
  # Under a name of its own, our Eigen cannot be mixed up with a user's that has other -m flags.
  target_compile_definitions(${name} PRIVATE TOPICCOMMENT_PRECOMPILED Eigen=topiccomment_eigen)
  # Users link it, so it takes our warnings but neither -march=native nor a sanitizer.
  if(PROJECT_IS_TOP_LEVEL)
    target_compile_options(${name} PRIVATE ${topiccomment_warnings})
  endif()
endfunction()

topiccomment_precompiled_part(topiccomment_templates src/templates.cpp)
topiccomment_precompiled_part(topiccomment_handles src/files.cpp src/handles.cpp src/on_cpu.cpp)
set_target_properties(topiccomment_handles PROPERTIES UNITY_BUILD ON)
# Plain C++: the tests link the same object with the emulator.
topiccomment_precompiled_part(topiccomment_handles_cuda src/on_cuda.cpp)
set_target_properties(topiccomment_handles_cuda PROPERTIES EXCLUDE_FROM_ALL ON)

topiccomment_library(precompiled "" $<TARGET_OBJECTS:topiccomment_templates>
                     $<TARGET_OBJECTS:topiccomment_handles>)
set_target_properties(topiccomment_precompiled PROPERTIES OUTPUT_NAME topiccomment
                                                          POSITION_INDEPENDENT_CODE ON)
target_compile_features(topiccomment_precompiled PUBLIC cxx_std_20)
target_compile_definitions(topiccomment_precompiled PUBLIC TOPICCOMMENT_PRECOMPILED)
target_include_directories(topiccomment_precompiled
                           INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# A user of the shared library and compiled.hpp alone need not have the templates' dependencies.
target_link_libraries(
  topiccomment_precompiled
  PUBLIC $<BUILD_INTERFACE:topiccomment::topiccomment>
         $<INSTALL_INTERFACE:$<TARGET_NAME_IF_EXISTS:topiccomment::topiccomment>>)

if(TOPICCOMMENT_CUDA)
  target_sources(topiccomment_precompiled PRIVATE $<TARGET_OBJECTS:topiccomment_handles_cuda>)
  target_link_libraries(topiccomment_precompiled PRIVATE topiccomment::cuda)
else()
  target_sources(topiccomment_precompiled PRIVATE src/without_cuda.cpp)
endif()

if(BUILD_SHARED_LIBS AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Its calls stay inside it: they are quicker, and no function of a program takes their place.
  target_link_options(topiccomment_precompiled PRIVATE LINKER:-Bsymbolic-functions)
endif()
if(BUILD_SHARED_LIBS AND NOT SKBUILD)
  # The options' layout may change with any release.
  set_target_properties(topiccomment_precompiled PROPERTIES SOVERSION ${PROJECT_VERSION})
endif()

# The project's own programs use the templates too, unless they have other flags.
if(NOT TOPICCOMMENT_NATIVE AND NOT TOPICCOMMENT_SANITIZE)
  add_library(topiccomment_precompiled_first INTERFACE)
  target_link_libraries(topiccomment_precompiled_first INTERFACE topiccomment::precompiled)
  set(topiccomment_own_library topiccomment_precompiled_first)
  if(NOT BUILD_SHARED_LIBS)
    # The linker keeps the first copy of a function. With this one first, the tests run optimised
    # code although their own files are compiled in haste.
    target_link_options(topiccomment_precompiled_first INTERFACE $<TARGET_OBJECTS:topiccomment_templates>)
  endif()
endif()
