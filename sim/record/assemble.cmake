# Joins the recorder's sources and the command list into the pair of files that an engine takes.
#
#   cmake -DOUTPUT=FOLDER -P sim/record/assemble.cmake
cmake_minimum_required(VERSION 3.22)
if(NOT OUTPUT)
    message(FATAL_ERROR "Name the folder for the two files with -DOUTPUT=FOLDER, before -P")
endif()

set(sim ${CMAKE_CURRENT_LIST_DIR}/..)
set(public_header record/rtusim_recorder.h)

file(READ ${sim}/../LICENSE licence)
set(banner "/*\nAssembled from the sources of rtusim; make changes there.\n\n${licence}*/\n")

set(text "")
file(GLOB sources RELATIVE ${sim} ${sim}/record/*.c)
foreach(source ${sources})
    string(APPEND text "\n#include \"${source}\"\n")
endforeach()

# Expands the first include until none is left. A header goes in once, and a list at each use.
set(included ${public_header})
while(text MATCHES "#include \"([^\"]+)\"\n")
    set(name ${CMAKE_MATCH_1})
    string(FIND "${text}" "${CMAKE_MATCH_0}" start)
    string(LENGTH "${CMAKE_MATCH_0}" length)
    math(EXPR end "${start} + ${length}")
    string(SUBSTRING "${text}" 0 ${start} before)
    string(SUBSTRING "${text}" ${end} -1 after)

    set(contents "")
    if(name MATCHES "\\.def$" OR NOT name IN_LIST included)
        list(APPEND included ${name})
        if(name MATCHES "^rtusim/")
            file(READ ${sim}/../include/${name} contents)
        else()
            file(READ ${sim}/${name} contents)
        endif()
    endif()
    set(text "${before}${contents}${after}")
endwhile()

file(READ ${sim}/${public_header} header)
file(WRITE ${OUTPUT}/rtusim_recorder.h "${banner}${header}")
file(WRITE ${OUTPUT}/rtusim_recorder.c "${banner}#include \"rtusim_recorder.h\"\n${text}")
