# The targets that users link. They carry no warning, -march or fast-math flags.

include(${CMAKE_CURRENT_LIST_DIR}/Dependencies.cmake)

function(topiccomment_library name type)
  add_library(topiccomment_${name} ${type} ${ARGN})
  add_library(topiccomment::${name} ALIAS topiccomment_${name})
  set_target_properties(topiccomment_${name} PROPERTIES EXPORT_NAME ${name})
  if(TOPICCOMMENT_INSTALL)
    install(TARGETS topiccomment_${name} EXPORT topiccomment)
  endif()
endfunction()

# Autograd, models and search.
topiccomment_library(core INTERFACE)
target_compile_features(topiccomment_core INTERFACE cxx_std_20)
target_include_directories(
  topiccomment_core INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                              $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(topiccomment_core INTERFACE Eigen3::Eigen Threads::Threads)

# Everything: files, readers and the Commenter too.
topiccomment_library(topiccomment INTERFACE)
target_link_libraries(
  topiccomment_topiccomment INTERFACE topiccomment::core nlohmann_json::nlohmann_json
                                      topiccomment::xxhash Iconv::Iconv)

if(TOPICCOMMENT_READERS)
  topiccomment_library(readers INTERFACE)
  target_compile_definitions(topiccomment_readers INTERFACE TOPICCOMMENT_HAS_READERS)
  target_link_libraries(topiccomment_readers INTERFACE topiccomment::libcsv ZLIB::ZLIB)
  target_link_libraries(topiccomment_topiccomment INTERFACE topiccomment::readers)
endif()

if(TOPICCOMMENT_UNICODE)
  topiccomment_library(unicode INTERFACE)
  target_compile_definitions(topiccomment_unicode INTERFACE TOPICCOMMENT_HAS_UNICODE)
  target_link_libraries(topiccomment_unicode INTERFACE topiccomment::core ICU::uc ICU::data
                                                       topiccomment::snowball)
  target_link_libraries(topiccomment_topiccomment INTERFACE topiccomment::unicode)
endif()
