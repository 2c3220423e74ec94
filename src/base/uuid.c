#include "base/uuid.h"

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/random.h>

#define LAYOUT "xxxxxxxx-xxxx-4xxx-yxxx-xxxxxxxxxxxx"

struct lag_uuid lag_new_uuid(void)
{
    static const char digits[] = "0123456789abcdef";
    static const char variants[] = "89ab";
    struct lag_uuid id = {LAYOUT};
    uint8_t noise[LAG_UUID_SIZE];

    /* Tokens are made of these, so there is no weaker source to fall back on. */
    while (getrandom(noise, sizeof(noise), 0) != sizeof(noise)) {
        if (errno != EINTR)
            abort();
    }
    for (size_t i = 0; i < LAG_UUID_SIZE; i++) {
        if (LAYOUT[i] == 'x')
            id.text[i] = digits[noise[i] % strlen(digits)];
        else if (LAYOUT[i] == 'y')
            id.text[i] = variants[noise[i] % strlen(variants)];
    }
    return id;
}

bool lag_parse_uuid(struct lag_text text, struct lag_uuid *ret)
{
    *ret = (struct lag_uuid){0};
    if (text.size != LAG_UUID_SIZE)
        return false;
    for (size_t i = 0; i < LAG_UUID_SIZE; i++) {
        char c = text.data[i];

        if (LAYOUT[i] == '-' ? c != '-' : !lag_is_hex(c) || lag_is_upper(c))
            return false;
    }
    memcpy(ret->text, text.data, LAG_UUID_SIZE);
    return true;
}

bool lag_uuid_in_url(struct lag_text url, struct lag_uuid *ret)
{
    struct lag_text start =
        lag_text_head(url, url.size > LAG_UUID_SIZE ? url.size - LAG_UUID_SIZE : 0);
    bool is_served =
        lag_text_starts_with(start, "http://") || lag_text_starts_with(start, "https://");

    *ret = (struct lag_uuid){0};
    return (lag_text_is(start, "urn:uuid:") ||
            (is_served && lag_text_ends_with(start, "/logs/"))) &&
           lag_parse_uuid(lag_text_skip(url, start.size), ret);
}
