# Embeds each presets/NAME.ini in the library as a row of the generated presets.def.
file(GLOB preset_files CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/presets/*.ini)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${preset_files})

set(preset_rows "")
foreach(preset_file ${preset_files})
    cmake_path(GET preset_file STEM LAST_ONLY preset_name)
    file(READ ${preset_file} preset_hex HEX)
    string(REGEX REPLACE "(..)" "\\\\x\\1" preset_text "${preset_hex}")
    string(APPEND preset_rows "RTU_PRESET(\"${preset_name}\", \"${preset_text}\")\n")
endforeach()

file(CONFIGURE OUTPUT generated/presets.def CONTENT "@preset_rows@" @ONLY)
target_include_directories(librtusim PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
