# topiccomment::precompiled: topiccomment::topiccomment, with its costly templates compiled already.

topiccomment_library(precompiled STATIC src/library.cpp)
set_target_properties(topiccomment_precompiled PROPERTIES OUTPUT_NAME topiccomment
                                                          POSITION_INDEPENDENT_CODE ON)
target_compile_definitions(topiccomment_precompiled PUBLIC TOPICCOMMENT_PRECOMPILED)
target_link_libraries(topiccomment_precompiled PUBLIC topiccomment::topiccomment)

# Users link it, so it takes our warnings but neither -march=native nor a sanitizer. Programs that
# have those cannot share it.
if(PROJECT_IS_TOP_LEVEL)
  target_compile_options(topiccomment_precompiled PRIVATE ${topiccomment_warnings})
endif()
if(NOT TOPICCOMMENT_NATIVE AND NOT TOPICCOMMENT_SANITIZE)
  # The linker keeps the first copy of a function. With this one first, the tests run optimised code
  # although their own files are compiled in haste.
  add_library(topiccomment_precompiled_first INTERFACE)
  target_link_libraries(topiccomment_precompiled_first INTERFACE topiccomment::precompiled)
  target_link_options(topiccomment_precompiled_first INTERFACE $<TARGET_OBJECTS:topiccomment_precompiled>)
  set(topiccomment_own_library topiccomment_precompiled_first)
endif()
