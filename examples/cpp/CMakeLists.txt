cmake_minimum_required(VERSION 3.16)
project(ramp CXX)

find_package(cueig 0.1 REQUIRED)

add_executable(ramp ramp.cpp)
target_link_libraries(ramp PRIVATE cueig::cueig)

# The same program, with the library linked in.
add_executable(ramp_static ramp.cpp)
target_link_libraries(ramp_static PRIVATE cueig::static)
