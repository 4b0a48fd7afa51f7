# topiccomment::cuda, the one part that has to be compiled.

if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  set(CMAKE_CUDA_ARCHITECTURES 75-real 80-real 90)
endif()
enable_language(CUDA)

topiccomment_library(cuda STATIC ${topiccomment_cuda_sources})
set_target_properties(topiccomment_cuda PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                   CUDA_RUNTIME_LIBRARY None)
# CMake 3.25 knows no C++20 flag for nvcc, and Eigen must stay out of its sight: so the sources get
# the flag and the headers by hand, and only users get topiccomment::core.
target_compile_options(topiccomment_cuda PRIVATE -std=c++20 -lineinfo)
target_include_directories(topiccomment_cuda PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(topiccomment_cuda INTERFACE topiccomment::core CUDA::cudart_static CUDA::cublas)
if(TOPICCOMMENT_WERROR)
  # A register spill in any kernel fails the build.
  target_compile_options(topiccomment_cuda PRIVATE -Werror=all-warnings
                                                   -Xptxas=--warn-on-spills,--warning-as-error)
endif()

# So that <topiccomment/kernels/...> works from a source tree as it does after an install.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/topiccomment)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/kernels ${PROJECT_BINARY_DIR}/include/topiccomment/kernels SYMBOLIC)
target_include_directories(topiccomment_cuda INTERFACE $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>)
