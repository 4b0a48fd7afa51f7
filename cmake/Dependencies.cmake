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

if(TOPICCOMMENT_READERS)
  find_package(ZLIB REQUIRED)
  if(NOT TARGET topiccomment::libcsv)
    find_path(TOPICCOMMENT_CSV_INCLUDE csv.h REQUIRED)
    find_library(TOPICCOMMENT_CSV_LIBRARY csv REQUIRED)
    add_library(topiccomment::libcsv INTERFACE IMPORTED)
    target_include_directories(topiccomment::libcsv INTERFACE ${TOPICCOMMENT_CSV_INCLUDE})
    target_link_libraries(topiccomment::libcsv INTERFACE ${TOPICCOMMENT_CSV_LIBRARY})
  endif()
endif()

if(TOPICCOMMENT_UNICODE)
  find_package(ICU 62 REQUIRED COMPONENTS uc data)
  if(NOT TARGET topiccomment::snowball)
    find_path(TOPICCOMMENT_SNOWBALL_INCLUDE libstemmer.h REQUIRED)
    find_library(TOPICCOMMENT_SNOWBALL_LIBRARY stemmer REQUIRED)
    add_library(topiccomment::snowball INTERFACE IMPORTED)
    target_include_directories(topiccomment::snowball INTERFACE ${TOPICCOMMENT_SNOWBALL_INCLUDE})
    target_link_libraries(topiccomment::snowball INTERFACE ${TOPICCOMMENT_SNOWBALL_LIBRARY})
  endif()
endif()
