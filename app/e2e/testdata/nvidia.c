// A stand-in for NVIDIA's driver, so that FFmpeg's own NVDEC code runs where there is no GPU.
// It decodes progressive H.264 with libavcodec, and its device memory is the heap.
//
// FFmpeg gives the driver only slices, so NVIDIA_SETS names a folder whose file WIDTHxHEIGHT, by coded size,
// holds the parameter sets. It refuses other sizes.
// NVIDIA_FAULT is crash, hang, error or pixels. It strikes from each process's picture number NVIDIA_FAULT_AT on.
// NVIDIA_SESSIONS limits the decoders that are open at once.
#include <libavcodec/avcodec.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { SUCCESS = 0, OUT_OF_MEMORY = 2, NOT_SUPPORTED = 801, UNKNOWN = 999, H264 = 4, SURFACES = 32 };

static int setting(const char *name, int preset) { return getenv(name) ? atoi(getenv(name)) : preset; }

static atomic_int pictures, sessions;

static int strikes(const char *fault) {
	const char *wanted = getenv("NVIDIA_FAULT");
	return wanted && !strcmp(wanted, fault) && pictures > setting("NVIDIA_FAULT_AT", 0);
}

// FFmpeg wants all of these to exist, and needs nothing of them.
#define IDLE(name) int name(void) { return SUCCESS; }
IDLE(cuInit) IDLE(cuDriverGetVersion) IDLE(cuDeviceGetCount) IDLE(cuDeviceGet) IDLE(cuDeviceGetName)
IDLE(cuDeviceComputeCapability) IDLE(cuCtxCreate_v2) IDLE(cuCtxGetCurrent) IDLE(cuCtxSetLimit) IDLE(cuCtxPushCurrent_v2)
IDLE(cuCtxPopCurrent_v2) IDLE(cuCtxDestroy_v2) IDLE(cuMemAllocPitch_v2) IDLE(cuMemAllocManaged) IDLE(cuMemsetD8Async)
IDLE(cuMemcpy) IDLE(cuMemcpyAsync) IDLE(cuMemcpy2D_v2) IDLE(cuMemcpyHtoD_v2) IDLE(cuMemcpyHtoDAsync_v2) IDLE(cuMemcpyDtoH_v2)
IDLE(cuMemcpyDtoHAsync_v2) IDLE(cuMemcpyDtoD_v2) IDLE(cuMemcpyDtoDAsync_v2) IDLE(cuCtxGetDevice) IDLE(cuDevicePrimaryCtxRetain)
IDLE(cuDevicePrimaryCtxRelease) IDLE(cuDevicePrimaryCtxSetFlags) IDLE(cuDevicePrimaryCtxGetState) IDLE(cuDevicePrimaryCtxReset)
IDLE(cuStreamCreate) IDLE(cuStreamQuery) IDLE(cuStreamSynchronize) IDLE(cuStreamDestroy_v2) IDLE(cuStreamAddCallback)
IDLE(cuStreamWaitEvent) IDLE(cuEventCreate) IDLE(cuEventDestroy_v2) IDLE(cuEventSynchronize) IDLE(cuEventQuery)
IDLE(cuEventRecord) IDLE(cuLaunchKernel) IDLE(cuLinkCreate) IDLE(cuLinkAddData) IDLE(cuLinkComplete) IDLE(cuLinkDestroy)
IDLE(cuModuleLoadData) IDLE(cuModuleUnload) IDLE(cuModuleGetFunction) IDLE(cuModuleGetGlobal) IDLE(cuTexObjectCreate)
IDLE(cuTexObjectDestroy) IDLE(cuGLGetDevices_v2) IDLE(cuGraphicsGLRegisterImage) IDLE(cuGraphicsUnregisterResource)
IDLE(cuGraphicsMapResources) IDLE(cuGraphicsUnmapResources) IDLE(cuDeviceGetUuid_v2) IDLE(cuDeviceGetLuid)
IDLE(cuDeviceGetByPCIBusId) IDLE(cuDeviceGetPCIBusId) IDLE(cuArrayCreate_v2) IDLE(cuArray3DCreate_v2) IDLE(cuArrayDestroy)
IDLE(cuGraphicsSubResourceGetMappedArray) IDLE(cuGraphicsResourceGetMappedPointer_v2) IDLE(cuvidGetDecodeStatus)
IDLE(cuvidReconfigureDecoder) IDLE(cuvidUnmapVideoFrame64) IDLE(cuvidCtxLockCreate) IDLE(cuvidCtxLockDestroy) IDLE(cuvidCtxLock)
IDLE(cuvidCtxUnlock) IDLE(cuvidCreateVideoSource) IDLE(cuvidCreateVideoSourceW) IDLE(cuvidDestroyVideoSource)
IDLE(cuvidSetVideoSourceState) IDLE(cuvidGetVideoSourceState) IDLE(cuvidGetSourceVideoFormat) IDLE(cuvidGetSourceAudioFormat)
IDLE(cuvidCreateVideoParser) IDLE(cuvidParseVideoData) IDLE(cuvidDestroyVideoParser)

int cuGetErrorName(int error, const char **name) { *name = "STAND_IN_ERROR"; return SUCCESS; }
int cuGetErrorString(int error, const char **text) { *text = "the stand-in refuses"; return SUCCESS; }
int cuDeviceGetAttribute(int *value, int attribute, int device) { *value = 256; return SUCCESS; }
int cuMemAlloc_v2(void **memory, size_t size) { return (*memory = malloc(size)) ? SUCCESS : OUT_OF_MEMORY; }
int cuMemFree_v2(void *memory) { free(memory); return SUCCESS; }

struct place { size_t x, y; int kind; uint8_t *host, *device; void *array; size_t pitch; };
struct copy { struct place from, to; size_t width, height; };

static uint8_t *row(const struct place *place, size_t y) { return (place->host ? place->host : place->device) + y * place->pitch; }

int cuMemcpy2DAsync_v2(const struct copy *copy, void *stream) {
	for (size_t y = 0; y < copy->height; y++) memcpy(row(&copy->to, y), row(&copy->from, y), copy->width);
	return SUCCESS;
}

struct setup { unsigned long width, height, surfaces; int codec; };
struct picture { int width, height, surface, field, bottom, second; unsigned size; const uint8_t *slices; };
struct decoder { AVCodecContext *context; AVFrame *latest; int width, height; uint8_t *surfaces[SURFACES]; };

// A picture is wanted as soon as it is decoded, which may be before libavcodec would show it.
static int note_buffer(AVCodecContext *context, AVFrame *frame, int flags) {
	struct decoder *decoder = context->opaque;
	av_frame_unref(decoder->latest);
	return avcodec_default_get_buffer2(context, frame, flags) || av_frame_ref(decoder->latest, frame);
}

int cuvidCreateDecoder(struct decoder **created, const struct setup *setup) {
	char path[4096];
	snprintf(path, sizeof path, "%s/%lux%lu", getenv("NVIDIA_SETS"), setup->width, setup->height);
	if (setup->codec != H264 || access(path, R_OK)) return NOT_SUPPORTED;
	if (++sessions > setting("NVIDIA_SESSIONS", 99)) return sessions--, OUT_OF_MEMORY;

	struct decoder *decoder = *created = calloc(1, sizeof *decoder);
	AVCodecContext *context = avcodec_alloc_context3(avcodec_find_decoder(AV_CODEC_ID_H264));
	*decoder = (struct decoder){context, av_frame_alloc(), setup->width, setup->height};
	context->opaque = decoder;
	context->get_buffer2 = note_buffer;
	context->extradata = av_mallocz(1024 + AV_INPUT_BUFFER_PADDING_SIZE);
	FILE *sets = fopen(path, "rb");
	context->extradata_size = fread(context->extradata, 1, 1024, sets);
	fclose(sets);
	return avcodec_open2(context, NULL, NULL) ? UNKNOWN : SUCCESS;
}

int cuvidDestroyDecoder(struct decoder *decoder) {
	avcodec_free_context(&decoder->context);
	av_frame_free(&decoder->latest);
	for (int i = 0; i < SURFACES; i++) free(decoder->surfaces[i]);
	free(decoder);
	sessions--;
	return SUCCESS;
}

static void store_nv12(struct decoder *decoder, uint8_t *to) {
	const AVFrame *from = decoder->latest;
	for (int y = 0; y < decoder->height; y++, to += decoder->width) memcpy(to, from->data[0] + y * from->linesize[0], decoder->width);
	int swapped = strikes("pixels");
	for (int y = 0; y < decoder->height / 2; y++) {
		for (int x = 0; x < decoder->width / 2; x++) {
			*to++ = from->data[1 + swapped][y * from->linesize[1] + x];
			*to++ = from->data[2 - swapped][y * from->linesize[2] + x];
		}
	}
}

int cuvidDecodePicture(struct decoder *decoder, const struct picture *picture) {
	pictures++;
	if (strikes("crash")) raise(SIGSEGV);
	while (strikes("hang")) pause();
	if (strikes("error")) return UNKNOWN;

	AVPacket *packet = av_packet_alloc();
	AVFrame *shown = av_frame_alloc();
	av_new_packet(packet, picture->size);
	memcpy(packet->data, picture->slices, picture->size);
	int failed = avcodec_send_packet(decoder->context, packet);
	while (!avcodec_receive_frame(decoder->context, shown)) {}
	av_packet_free(&packet);
	av_frame_free(&shown);
	if (failed || !decoder->latest->buf[0]) return UNKNOWN;

	uint8_t **surface = &decoder->surfaces[picture->surface];
	if (!*surface) *surface = malloc(decoder->width * decoder->height * 3 / 2);
	store_nv12(decoder, *surface);
	return SUCCESS;
}

int cuvidMapVideoFrame64(struct decoder *decoder, int surface, uint8_t **pixels, unsigned *pitch, void *options) {
	*pixels = decoder->surfaces[surface];
	*pitch = decoder->width;
	return *pixels ? SUCCESS : UNKNOWN;
}
