# Finds what the library's targets link. The build and the installed package both include this.

find_package(Threads REQUIRED)

# Eigen 5 turns down a request for 3.4, so the version is checked afterwards.
find_package(Eigen3 REQUIRED NO_MODULE)
if(Eigen3_VERSION VERSION_LESS 3.4)
  message(FATAL_ERROR "topiccomment needs Eigen 3.4 or later, not ${Eigen3_VERSION}")
endif()

find_package(nlohmann_json 3.10 REQUIRED)
find_package(Iconv REQUIRED)
if(NOT TARGET topiccomment::xxhash)
  find_path(TOPICCOMMENT_XXHASH_INCLUDE xxhash.h REQUIRED)
  add_library(topiccomment::xxhash INTERFACE IMPORTED)
  target_include_directories(topiccomment::xxhash INTERFACE ${TOPICCOMMENT_XXHASH_INCLUDE})
endif()

# topiccomment::NAME, for a library that ships no CMake package.
function(topiccomment_import name prefix header library)
  if(NOT TARGET topiccomment::${name})
    find_path(${prefix}_INCLUDE ${header} REQUIRED)
    find_library(${prefix}_LIBRARY ${library} REQUIRED)
    add_library(topiccomment::${name} INTERFACE IMPORTED)
    target_include_directories(topiccomment::${name} INTERFACE ${${prefix}_INCLUDE})
    target_link_libraries(topiccomment::${name} INTERFACE ${${prefix}_LIBRARY})
  endif()
endfunction()

if(TOPICCOMMENT_READERS)
  find_package(ZLIB REQUIRED)
  topiccomment_import(libcsv TOPICCOMMENT_CSV csv.h csv)
endif()

if(TOPICCOMMENT_UNICODE)
  find_package(ICU 62 REQUIRED COMPONENTS uc data)
  topiccomment_import(snowball TOPICCOMMENT_SNOWBALL libstemmer.h stemmer)
endif()
