# The viewer of the HTML report: web/ joined into one script, with d3 and dagre from the system.
find_program(ESBUILD esbuild REQUIRED)
find_file(D3_SCRIPT d3/dist/d3.min.js PATH_SUFFIXES share/nodejs REQUIRED)
find_file(DAGRE_SCRIPT dagre/dist/dagre.min.js PATH_SUFFIXES share/nodejs REQUIRED)
find_path(NOTICES_FOLDER node-d3/copyright PATH_SUFFIXES share/doc REQUIRED)

set(web ${PROJECT_SOURCE_DIR}/web)
file(GLOB_RECURSE web_sources CONFIGURE_DEPENDS ${web}/*)

add_custom_command(
    OUTPUT viewer.js viewer.css
    COMMAND ${ESBUILD} ${web}/main.js --bundle --minify --log-level=warning --outfile=viewer.js
    COMMAND ${ESBUILD} ${web}/styles/main.css --bundle --minify --log-level=warning --outfile=viewer.css
    DEPENDS ${web_sources})

add_custom_command(
    OUTPUT viewer.c
    COMMAND ${CMAKE_COMMAND} -DTEMPLATE=${web}/page.html -DD3=${D3_SCRIPT} -DDAGRE=${DAGRE_SCRIPT}
            -DNOTICES=${NOTICES_FOLDER} -P ${CMAKE_CURRENT_LIST_DIR}/embed_page.cmake
    DEPENDS viewer.js viewer.css ${web}/page.html ${D3_SCRIPT} ${DAGRE_SCRIPT}
            ${CMAKE_CURRENT_LIST_DIR}/embed_page.cmake)
