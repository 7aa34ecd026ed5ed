# A user's project, in C++ alone. run.sh copies it beside main.cpp, and gives VERSION.
cmake_minimum_required(VERSION 3.19)
project(consumer CXX)

string(REGEX MATCH "^[0-9]+" major "${VERSION}")
math(EXPR next "${major} + 1")
math(EXPR previous "${major} - 1")
set(unfit ${next} ${major}.9999 "0...<${VERSION}")
if(major GREATER 0)
  list(APPEND unfit ${previous})
endif()
foreach(request IN LISTS unfit)
  find_package(fluidfx ${request} QUIET PATHS "${TREE}" NO_DEFAULT_PATH)
  if(fluidfx_FOUND)
    message(FATAL_ERROR "${VERSION} was offered for ${request}")
  endif()
endforeach()

set(CMAKE_PREFIX_PATH "${TREE}")
find_package(fluidfx REQUIRED)
find_package(fluidfx ${major} REQUIRED)
find_package(fluidfx 0...${VERSION} REQUIRED)
find_package(fluidfx ${VERSION} EXACT REQUIRED)

add_executable(shared main.cpp)
target_link_libraries(shared PRIVATE fluidfx::fluidfx)
add_executable(static main.cpp)
target_link_libraries(static PRIVATE fluidfx::static)

# An engine's plug-in takes the archive into a shared object.
add_library(plugin MODULE main.cpp)
target_link_libraries(plugin PRIVATE fluidfx::static)
target_link_options(plugin PRIVATE -Wl,--no-undefined)
