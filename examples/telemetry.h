/* The records of a small sensor protocol. The manual lays them out. */

enum unit { CELSIUS, PASCAL, LUX };

struct sample {
    char channel;
    double value;
    short quality;
};

struct status {
    unsigned char ready : 1;
    unsigned char fault : 1;
    unsigned long uptime : 31;
    unsigned char mode : 2;
};

struct reading {
    enum unit unit;
    char label[6];
    union {
        float real;
        struct {
            short low, high;
        } range;
    };
};

#pragma pack(push, 2)
struct frame {
    unsigned char version : 3;
    unsigned char kind : 5;
    unsigned int sequence;
    double timestamp;
    unsigned char payload[200];
};
#pragma pack(pop)
