#include "report/canvas.h"

enum {
    GLYPH_COLUMNS = 5,
    GLYPH_ROWS = 7,
    DOT_PIXELS = RTU_GLYPH_HEIGHT / GLYPH_ROWS
};

/* A byte for each row, from the top. The highest of its five bits is on the left. */
static const uint8_t glyphs[UINT8_MAX + 1][GLYPH_ROWS] = {
    ['0'] = {14, 17, 17, 17, 17, 17, 14}, ['1'] = {4, 12, 4, 4, 4, 4, 14},
    ['2'] = {14, 17, 1, 2, 4, 8, 31},     ['3'] = {14, 17, 1, 6, 1, 17, 14},
    ['4'] = {2, 6, 10, 18, 31, 2, 2},     ['5'] = {31, 16, 30, 1, 1, 17, 14},
    ['6'] = {6, 8, 16, 30, 17, 17, 14},   ['7'] = {31, 1, 2, 4, 8, 8, 8},
    ['8'] = {14, 17, 17, 14, 17, 17, 14}, ['9'] = {14, 17, 17, 15, 1, 2, 12},
    ['+'] = {0, 4, 4, 31, 4, 4, 0},       ['E'] = {31, 16, 16, 30, 16, 16, 31},
    ['I'] = {14, 4, 4, 4, 4, 4, 14},      ['L'] = {16, 16, 16, 16, 16, 16, 31},
    ['P'] = {30, 17, 17, 30, 16, 16, 16}, ['R'] = {30, 17, 17, 30, 20, 18, 17},
    ['S'] = {15, 16, 16, 14, 1, 1, 30},   ['T'] = {31, 4, 4, 4, 4, 4, 4},
    ['X'] = {17, 17, 10, 4, 10, 17, 17},
};

void rtu_canvas_fill(const rtu_canvas *canvas, uint32_t x, uint32_t y, uint32_t width,
                     uint32_t height, rtu_colour colour)
{
    for (uint32_t row = y; row < y + height && row < canvas->height; row++) {
        for (uint32_t column = x; column < x + width && column < canvas->width; column++)
            canvas->pixels[(uint64_t)row * canvas->width + column] = colour;
    }
}

void rtu_canvas_write(const rtu_canvas *canvas, uint32_t x, uint32_t y, const char *text,
                      rtu_colour colour)
{
    for (; *text; text++, x += RTU_GLYPH_ADVANCE) {
        for (uint32_t dot = 0; dot < GLYPH_ROWS * GLYPH_COLUMNS; dot++) {
            uint32_t row = dot / GLYPH_COLUMNS;
            uint32_t column = dot % GLYPH_COLUMNS;
            if (glyphs[(uint8_t)*text][row] >> (GLYPH_COLUMNS - 1 - column) & 1)
                rtu_canvas_fill(canvas, x + column * DOT_PIXELS, y + row * DOT_PIXELS, DOT_PIXELS,
                                DOT_PIXELS, colour);
        }
    }
}
