/* `aligned` on an enum is ignored, aligns it, or pads it as well. */
enum strict { ONLY } __attribute__((aligned(8)));
struct pair { enum strict first; char second; };
