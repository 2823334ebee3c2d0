package cl

// DeviceInfo holds the answers of clGetDeviceInfo. Sizes are in bytes.
//
// A field's tag gives the name of its C constant, that constant's value, and
// the version of OpenCL or the extension that the query needs; "|" separates
// alternatives. On a device without it the field is zero.
type DeviceInfo struct {
	Name                           string        `cl:"CL_DEVICE_NAME,0x102B"`
	Vendor                         string        `cl:"CL_DEVICE_VENDOR,0x102C"`
	VendorID                       uint32        `cl:"CL_DEVICE_VENDOR_ID,0x1001"`
	Type                           DeviceType    `cl:"CL_DEVICE_TYPE,0x1000"`
	Version                        string        `cl:"CL_DEVICE_VERSION,0x102F"`
	NumericVersion                 Version       `cl:"CL_DEVICE_NUMERIC_VERSION,0x105E,3.0"` // from Version before 3.0
	DriverVersion                  string        `cl:"CL_DRIVER_VERSION,0x102D"`
	Profile                        string        `cl:"CL_DEVICE_PROFILE,0x102E"`
	Extensions                     []string      `cl:"CL_DEVICE_EXTENSIONS,0x1030"`
	ExtensionsWithVersion          []NameVersion `cl:"CL_DEVICE_EXTENSIONS_WITH_VERSION,0x1060,3.0"`
	LatestConformanceVersionPassed string        `cl:"CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED,0x1072,3.0"`
	Available                      bool          `cl:"CL_DEVICE_AVAILABLE,0x1027"`
	UUID                           UUID          `cl:"CL_DEVICE_UUID_KHR,0x106A,cl_khr_device_uuid"`
	DriverUUID                     UUID          `cl:"CL_DRIVER_UUID_KHR,0x106B,cl_khr_device_uuid"`
	PCIBusInfo                     PCIAddress    `cl:"CL_DEVICE_PCI_BUS_INFO_KHR,0x410F,cl_khr_pci_bus_info"`

	CompilerAvailable                   bool                  `cl:"CL_DEVICE_COMPILER_AVAILABLE,0x1028"`
	LinkerAvailable                     bool                  `cl:"CL_DEVICE_LINKER_AVAILABLE,0x103E"`
	OpenCLCVersion                      string                `cl:"CL_DEVICE_OPENCL_C_VERSION,0x103D"`
	OpenCLCAllVersions                  []NameVersion         `cl:"CL_DEVICE_OPENCL_C_ALL_VERSIONS,0x1066,3.0"`
	OpenCLCFeatures                     []NameVersion         `cl:"CL_DEVICE_OPENCL_C_FEATURES,0x106F,3.0"`
	ILVersion                           []string              `cl:"CL_DEVICE_IL_VERSION,0x105B,2.1"`
	ILsWithVersion                      []NameVersion         `cl:"CL_DEVICE_ILS_WITH_VERSION,0x1061,3.0"`
	BuiltInKernels                      []string              `cl:"CL_DEVICE_BUILT_IN_KERNELS,0x103F"`
	BuiltInKernelsWithVersion           []NameVersion         `cl:"CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION,0x1062,3.0"`
	ExecutionCapabilities               ExecutionCapabilities `cl:"CL_DEVICE_EXECUTION_CAPABILITIES,0x1029"`
	GenericAddressSpaceSupport          bool                  `cl:"CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT,0x1069,3.0"`
	WorkGroupCollectiveFunctionsSupport bool                  `cl:"CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT,0x1068,3.0"`
	PrintfBufferSize                    int                   `cl:"CL_DEVICE_PRINTF_BUFFER_SIZE,0x1049"`
	MaxParameterSize                    int                   `cl:"CL_DEVICE_MAX_PARAMETER_SIZE,0x1017"`

	MaxComputeUnits                    int   `cl:"CL_DEVICE_MAX_COMPUTE_UNITS,0x1002"`
	MaxClockFrequency                  int   `cl:"CL_DEVICE_MAX_CLOCK_FREQUENCY,0x100C"` // MHz
	MaxWorkItemDimensions              int   `cl:"CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS,0x1003"`
	MaxWorkItemSizes                   []int `cl:"CL_DEVICE_MAX_WORK_ITEM_SIZES,0x1005"`
	MaxWorkGroupSize                   int   `cl:"CL_DEVICE_MAX_WORK_GROUP_SIZE,0x1004"`
	PreferredWorkGroupSizeMultiple     int   `cl:"CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE,0x1067,3.0"`
	NonUniformWorkGroupSupport         bool  `cl:"CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT,0x1065,3.0"`
	MaxNumSubGroups                    int   `cl:"CL_DEVICE_MAX_NUM_SUB_GROUPS,0x105C,2.1"`
	SubGroupIndependentForwardProgress bool  `cl:"CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS,0x105D,2.1"`
	SubGroupSizes                      []int `cl:"CL_DEVICE_SUB_GROUP_SIZES_INTEL,0x4108,cl_intel_required_subgroup_size"`

	HalfFPConfig               FPConfig `cl:"CL_DEVICE_HALF_FP_CONFIG,0x1033,cl_khr_fp16"`
	SingleFPConfig             FPConfig `cl:"CL_DEVICE_SINGLE_FP_CONFIG,0x101B"`
	DoubleFPConfig             FPConfig `cl:"CL_DEVICE_DOUBLE_FP_CONFIG,0x1032"`
	PreferredVectorWidthChar   int      `cl:"CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR,0x1006"`
	PreferredVectorWidthShort  int      `cl:"CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT,0x1007"`
	PreferredVectorWidthInt    int      `cl:"CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT,0x1008"`
	PreferredVectorWidthLong   int      `cl:"CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG,0x1009"`
	PreferredVectorWidthHalf   int      `cl:"CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF,0x1034"`
	PreferredVectorWidthFloat  int      `cl:"CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT,0x100A"`
	PreferredVectorWidthDouble int      `cl:"CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE,0x100B"`
	NativeVectorWidthChar      int      `cl:"CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR,0x1036"`
	NativeVectorWidthShort     int      `cl:"CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT,0x1037"`
	NativeVectorWidthInt       int      `cl:"CL_DEVICE_NATIVE_VECTOR_WIDTH_INT,0x1038"`
	NativeVectorWidthLong      int      `cl:"CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG,0x1039"`
	NativeVectorWidthHalf      int      `cl:"CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF,0x103C"`
	NativeVectorWidthFloat     int      `cl:"CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT,0x103A"`
	NativeVectorWidthDouble    int      `cl:"CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE,0x103B"`

	AddressBits                      int                `cl:"CL_DEVICE_ADDRESS_BITS,0x100D"`
	EndianLittle                     bool               `cl:"CL_DEVICE_ENDIAN_LITTLE,0x1026"`
	GlobalMemSize                    int64              `cl:"CL_DEVICE_GLOBAL_MEM_SIZE,0x101F"`
	MaxMemAllocSize                  int64              `cl:"CL_DEVICE_MAX_MEM_ALLOC_SIZE,0x1010"`
	GlobalMemCacheType               CacheType          `cl:"CL_DEVICE_GLOBAL_MEM_CACHE_TYPE,0x101C"`
	GlobalMemCacheSize               int64              `cl:"CL_DEVICE_GLOBAL_MEM_CACHE_SIZE,0x101E"`
	GlobalMemCachelineSize           int                `cl:"CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE,0x101D"`
	LocalMemType                     LocalMemType       `cl:"CL_DEVICE_LOCAL_MEM_TYPE,0x1022"`
	LocalMemSize                     int                `cl:"CL_DEVICE_LOCAL_MEM_SIZE,0x1023"` // see Traits.LocalMemory
	MaxConstantBufferSize            int64              `cl:"CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE,0x1020"`
	MaxConstantArgs                  int                `cl:"CL_DEVICE_MAX_CONSTANT_ARGS,0x1021"`
	MemBaseAddrAlign                 int                `cl:"CL_DEVICE_MEM_BASE_ADDR_ALIGN,0x1019"` // bits
	MinDataTypeAlignSize             int                `cl:"CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE,0x101A"`
	ErrorCorrectionSupport           bool               `cl:"CL_DEVICE_ERROR_CORRECTION_SUPPORT,0x1024"`
	HostUnifiedMemory                bool               `cl:"CL_DEVICE_HOST_UNIFIED_MEMORY,0x1035"`
	MaxGlobalVariableSize            int64              `cl:"CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE,0x104D,2.0"`
	GlobalVariablePreferredTotalSize int64              `cl:"CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE,0x1054,2.0"`
	SVMCapabilities                  SVMCapabilities    `cl:"CL_DEVICE_SVM_CAPABILITIES,0x1053,2.0"`
	AtomicMemoryCapabilities         AtomicCapabilities `cl:"CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES,0x1063,3.0"`
	AtomicFenceCapabilities          AtomicCapabilities `cl:"CL_DEVICE_ATOMIC_FENCE_CAPABILITIES,0x1064,3.0"`
	PreferredPlatformAtomicAlignment int                `cl:"CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT,0x1058,2.0"`
	PreferredGlobalAtomicAlignment   int                `cl:"CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT,0x1059,2.0"`
	PreferredLocalAtomicAlignment    int                `cl:"CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT,0x105A,2.0"`

	ImageSupport              bool `cl:"CL_DEVICE_IMAGE_SUPPORT,0x1016"`
	Image2DMaxWidth           int  `cl:"CL_DEVICE_IMAGE2D_MAX_WIDTH,0x1011"` // pixels, as are the next five
	Image2DMaxHeight          int  `cl:"CL_DEVICE_IMAGE2D_MAX_HEIGHT,0x1012"`
	Image3DMaxWidth           int  `cl:"CL_DEVICE_IMAGE3D_MAX_WIDTH,0x1013"`
	Image3DMaxHeight          int  `cl:"CL_DEVICE_IMAGE3D_MAX_HEIGHT,0x1014"`
	Image3DMaxDepth           int  `cl:"CL_DEVICE_IMAGE3D_MAX_DEPTH,0x1015"`
	ImageMaxBufferSize        int  `cl:"CL_DEVICE_IMAGE_MAX_BUFFER_SIZE,0x1040"`
	ImageMaxArraySize         int  `cl:"CL_DEVICE_IMAGE_MAX_ARRAY_SIZE,0x1041"`                                        // images
	ImagePitchAlignment       int  `cl:"CL_DEVICE_IMAGE_PITCH_ALIGNMENT,0x104A,2.0|cl_khr_image2d_from_buffer"`        // pixels
	ImageBaseAddressAlignment int  `cl:"CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT,0x104B,2.0|cl_khr_image2d_from_buffer"` // pixels
	MaxReadImageArgs          int  `cl:"CL_DEVICE_MAX_READ_IMAGE_ARGS,0x100E"`
	MaxWriteImageArgs         int  `cl:"CL_DEVICE_MAX_WRITE_IMAGE_ARGS,0x100F"`
	MaxReadWriteImageArgs     int  `cl:"CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS,0x104C,2.0"`
	MaxSamplers               int  `cl:"CL_DEVICE_MAX_SAMPLERS,0x1018"`

	PipeSupport               bool `cl:"CL_DEVICE_PIPE_SUPPORT,0x1071,3.0"` // always, in OpenCL 2
	MaxPipeArgs               int  `cl:"CL_DEVICE_MAX_PIPE_ARGS,0x1055,2.0"`
	PipeMaxActiveReservations int  `cl:"CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS,0x1056,2.0"`
	PipeMaxPacketSize         int  `cl:"CL_DEVICE_PIPE_MAX_PACKET_SIZE,0x1057,2.0"`

	QueueProperties            QueueFlags          `cl:"CL_DEVICE_QUEUE_PROPERTIES,0x102A"`
	ProfilingTimerResolution   int                 `cl:"CL_DEVICE_PROFILING_TIMER_RESOLUTION,0x1025"` // nanoseconds
	PreferredInteropUserSync   bool                `cl:"CL_DEVICE_PREFERRED_INTEROP_USER_SYNC,0x1048"`
	DeviceEnqueueCapabilities  EnqueueCapabilities `cl:"CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES,0x1070,3.0"`
	QueueOnDeviceProperties    QueueFlags          `cl:"CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES,0x104E,2.0"`
	QueueOnDevicePreferredSize int                 `cl:"CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE,0x104F,2.0"`
	QueueOnDeviceMaxSize       int                 `cl:"CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE,0x1050,2.0"`
	MaxOnDeviceQueues          int                 `cl:"CL_DEVICE_MAX_ON_DEVICE_QUEUES,0x1051,2.0"`
	MaxOnDeviceEvents          int                 `cl:"CL_DEVICE_MAX_ON_DEVICE_EVENTS,0x1052,2.0"`

	PartitionMaxSubDevices  int            `cl:"CL_DEVICE_PARTITION_MAX_SUB_DEVICES,0x1043"`
	PartitionProperties     []Partition    `cl:"CL_DEVICE_PARTITION_PROPERTIES,0x1044"`
	PartitionAffinityDomain AffinityDomain `cl:"CL_DEVICE_PARTITION_AFFINITY_DOMAIN,0x1045"`
	PartitionType           []int          `cl:"CL_DEVICE_PARTITION_TYPE,0x1046"` // the properties that made a sub-device

	// The vendors' own queries; nil on other devices.
	NVIDIA *NVIDIAInfo `cl:"cl_nv_device_attribute_query"`
	AMD    *AMDInfo    `cl:"cl_amd_device_attribute_query"`
	Intel  *IntelInfo  `cl:"cl_intel_device_attribute_query"`
}

// NVIDIAInfo holds the queries of cl_nv_device_attribute_query.
type NVIDIAInfo struct {
	ComputeCapabilityMajor    int  `cl:"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV,0x4000"`
	ComputeCapabilityMinor    int  `cl:"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV,0x4001"`
	RegistersPerBlock         int  `cl:"CL_DEVICE_REGISTERS_PER_BLOCK_NV,0x4002"`
	WarpSize                  int  `cl:"CL_DEVICE_WARP_SIZE_NV,0x4003"`
	GPUOverlap                bool `cl:"CL_DEVICE_GPU_OVERLAP_NV,0x4004"`
	KernelExecTimeout         bool `cl:"CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV,0x4005"`
	IntegratedMemory          bool `cl:"CL_DEVICE_INTEGRATED_MEMORY_NV,0x4006"`
	AttributeAsyncEngineCount int  `cl:"CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV,0x4007"`
	PCIBusID                  int  `cl:"CL_DEVICE_PCI_BUS_ID_NV,0x4008"`
	PCISlotID                 int  `cl:"CL_DEVICE_PCI_SLOT_ID_NV,0x4009"`
	PCIDomainID               int  `cl:"CL_DEVICE_PCI_DOMAIN_ID_NV,0x400A"`
}

// AMDInfo holds the queries of cl_amd_device_attribute_query.
type AMDInfo struct {
	BoardName                   string `cl:"CL_DEVICE_BOARD_NAME_AMD,0x4038"`
	PCIeID                      uint32 `cl:"CL_DEVICE_PCIE_ID_AMD,0x4034"`
	GFXIPMajor                  int    `cl:"CL_DEVICE_GFXIP_MAJOR_AMD,0x404A"`
	GFXIPMinor                  int    `cl:"CL_DEVICE_GFXIP_MINOR_AMD,0x404B"`
	ProfilingTimerOffset        int64  `cl:"CL_DEVICE_PROFILING_TIMER_OFFSET_AMD,0x4036"` // nanoseconds
	GlobalFreeMemory            []int  `cl:"CL_DEVICE_GLOBAL_FREE_MEMORY_AMD,0x4039"`     // KiB in all, then in the largest block
	SIMDPerComputeUnit          int    `cl:"CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD,0x4040"`
	SIMDWidth                   int    `cl:"CL_DEVICE_SIMD_WIDTH_AMD,0x4041"`
	SIMDInstructionWidth        int    `cl:"CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD,0x4042"`
	WavefrontWidth              int    `cl:"CL_DEVICE_WAVEFRONT_WIDTH_AMD,0x4043"`
	GlobalMemChannels           int    `cl:"CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD,0x4044"`
	GlobalMemChannelBanks       int    `cl:"CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD,0x4045"`
	GlobalMemChannelBankWidth   int    `cl:"CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD,0x4046"`
	LocalMemSizePerComputeUnit  int    `cl:"CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD,0x4047"`
	LocalMemBanks               int    `cl:"CL_DEVICE_LOCAL_MEM_BANKS_AMD,0x4048"`
	ThreadTraceSupported        bool   `cl:"CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD,0x4049"`
	AvailableAsyncQueues        int    `cl:"CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD,0x404C"`
	PreferredWorkGroupSize      int    `cl:"CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD,0x4030"`
	MaxWorkGroupSize            int    `cl:"CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD,0x4031"`
	PreferredConstantBufferSize int    `cl:"CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD,0x4033"`
}

// IntelInfo holds the queries of cl_intel_device_attribute_query.
type IntelInfo struct {
	IPVersion            uint32 `cl:"CL_DEVICE_IP_VERSION_INTEL,0x4250"`
	ID                   uint32 `cl:"CL_DEVICE_ID_INTEL,0x4251"`
	NumSlices            int    `cl:"CL_DEVICE_NUM_SLICES_INTEL,0x4252"`
	NumSubSlicesPerSlice int    `cl:"CL_DEVICE_NUM_SUB_SLICES_PER_SLICE_INTEL,0x4253"`
	NumEUsPerSubSlice    int    `cl:"CL_DEVICE_NUM_EUS_PER_SUB_SLICE_INTEL,0x4254"`
	NumThreadsPerEU      int    `cl:"CL_DEVICE_NUM_THREADS_PER_EU_INTEL,0x4255"`
	FeatureCapabilities  uint64 `cl:"CL_DEVICE_FEATURE_CAPABILITIES_INTEL,0x4256"`
}
