cmake_minimum_required(VERSION 3.25)
project(platform CXX)

find_package(mxtc REQUIRED)
add_executable(platform platform.cpp)
target_link_libraries(platform PRIVATE mxtc::systemc)
