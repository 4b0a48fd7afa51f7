# Flags for the project's own programs. Nothing here reaches a consumer.

set(flags -Wall -Wextra -Wpedantic -Wconversion -Wshadow)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 raises these falsely inside Eigen, its own intrinsics and std::string.
  list(APPEND flags -Wno-maybe-uninitialized -Wno-restrict)
endif()
if(TOPICCOMMENT_WERROR)
  list(APPEND flags -Werror)
endif()
set(topiccomment_warnings ${flags})
if(TOPICCOMMENT_NATIVE)
  list(APPEND flags -march=native)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # Likewise, where Eigen uses AVX-512.
    list(APPEND flags -Wno-uninitialized)
  endif()
endif()

add_library(topiccomment_own_flags INTERFACE)
if(TOPICCOMMENT_SANITIZE)
  list(APPEND flags -fsanitize=${TOPICCOMMENT_SANITIZE} -fno-sanitize-recover=all
       -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    # These halve the time to compile. UBSan's checks of pointers mostly repeat ASan's.
    list(APPEND flags -fsanitize-address-outline-instrumentation
         -fno-sanitize=vptr,function,object-size,pointer-overflow,alignment,null)
  endif()
  target_link_options(topiccomment_own_flags INTERFACE -fsanitize=${TOPICCOMMENT_SANITIZE})
endif()
target_compile_options(topiccomment_own_flags INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${flags}>")
