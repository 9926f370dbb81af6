/* An RGB picture in memory, with rectangles and a few letters to draw on it. */
#ifndef RTU_REPORT_CANVAS_H
#define RTU_REPORT_CANVAS_H

#include <stdint.h>

enum {
    RTU_GLYPH_ADVANCE = 12,
    RTU_GLYPH_HEIGHT = 14
};

typedef struct {
    uint8_t channels[3];
} rtu_colour;

typedef struct {
    uint32_t width;
    uint32_t height;
    rtu_colour *pixels;
} rtu_canvas;

/* Both leave out what lies beyond the canvas. */
void rtu_canvas_fill(const rtu_canvas *canvas, uint32_t x, uint32_t y, uint32_t width,
                     uint32_t height, rtu_colour colour);

/* It has digits, '+', and the letters of "STEPS PER PIXEL". Other characters leave a gap. */
void rtu_canvas_write(const rtu_canvas *canvas, uint32_t x, uint32_t y, const char *text,
                      rtu_colour colour);

#endif
