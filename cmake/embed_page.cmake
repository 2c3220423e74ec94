# Fills in TEMPLATE, and writes it to NAME.c as the text SYMBOL. A page with a place for data becomes
# SYMBOL_head and SYMBOL_tail, the texts before and after that place.

# A content security policy names what may run by its SHA-256 in base 64.
function(policy_source text result)
    set(digits ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/)
    string(SHA256 hex "${text}")
    string(APPEND hex 00)

    # Three hexadecimal digits make two in base 64.
    foreach(at RANGE 0 63 3)
        string(SUBSTRING ${hex} ${at} 3 bits)
        math(EXPR high "0x${bits} / 64")
        math(EXPR low "0x${bits} % 64")
        string(SUBSTRING ${digits} ${high} 1 high)
        string(SUBSTRING ${digits} ${low} 1 low)
        string(APPEND encoded ${high}${low})
    endforeach()
    string(SUBSTRING ${encoded} 0 43 encoded)
    set(${result} "'sha256-${encoded}='" PARENT_SCOPE)
endfunction()

function(append_array name text)
    string(HEX "${text}" hex)
    string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
    string(LENGTH "${text}" size)
    file(APPEND ${NAME}.c "const struct lag_text ${name} = {\"${escaped}\", ${size}};\n")
endfunction()

file(READ ${NAME}.css style)
foreach(path ${D3} ${DAGRE} ${NAME}.js)
    file(READ ${path} part)
    string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" part "${part}")
    string(APPEND script "${part};\n")
endforeach()
if(script MATCHES "</[Ss][Cc][Rr][Ii][Pp][Tt]|<!--")
    message(FATAL_ERROR "${NAME}.js holds markup that would end it early")
endif()

# dagre is built with graphlib and lodash inside it.
file(GLOB notice_files RELATIVE ${NOTICES} ${NOTICES}/node-d3*/copyright)
foreach(path ${notice_files} node-dagre-layout/copyright node-graphlibrary/copyright node-lodash/copyright)
    file(READ ${NOTICES}/${path} part)
    string(APPEND notices "${path}\n\n${part}\n")
endforeach()
string(REPLACE "&" "&amp;" notices "${notices}")
string(REPLACE "<" "&lt;" notices "${notices}")

policy_source("${style}" style_source)
policy_source("${script}" script_source)

file(READ ${TEMPLATE} template)
file(WRITE ${NAME}.c "#include \"${HEADER}\"\n")
string(FIND "${template}" "@data@" data_start)

if(data_start EQUAL -1)
    string(CONFIGURE "${template}" page @ONLY)
    append_array(${SYMBOL} "${page}")
else()
    math(EXPR data_end "${data_start} + 7")
    string(SUBSTRING "${template}" 0 ${data_start} head)
    string(SUBSTRING "${template}" ${data_end} -1 tail)
    string(CONFIGURE "${head}" head @ONLY)
    string(CONFIGURE "${tail}" tail @ONLY)
    append_array(${SYMBOL}_head "${head}")
    append_array(${SYMBOL}_tail "${tail}")
endif()
