package worldfile

// The limits of a world, which docs/world-file.md states. A world comes from a
// stranger, so each bounds the time or memory that loading it can take.
// Lowering one would refuse worlds that load today.
const (
	// MaxFileBytes bounds the TOML, and MaxBytes the TOML and its meshes together.
	MaxFileBytes = 512 << 10
	MaxBytes     = 4 << 20
	MaxMeshFiles = 64
	// MaxFixtures counts screens, boards and turntables together.
	MaxFixtures = 64

	// maxDistance bounds every coordinate and size, in metres.
	maxDistance = 2000
	// maxReach bounds how far anything ends up from its origin, once it is scaled and copied.
	maxReach = 8000
	// minScale bounds how small nested scales can make a shape.
	minScale  = 1e-4
	maxModels = 256
	// maxMeshes counts a model once for each material in it.
	maxMeshes = 4000
	maxCoats  = 64
	// maxSurfaces bounds the ways in which one mesh file's triangles are drawn.
	maxSurfaces = 32
	// maxPixels bounds the files of all textures together.
	maxPixels = 4 * 2048 * 2048
	// maxReducedPixels bounds those that are too large to show, as they come, since every player must decode them.
	maxReducedPixels = 2 * 4096 * 4096
	maxLamps         = 64
	// maxNesting is how deep models may contain models.
	maxNesting = 8
	// MaxMeshTriangles keeps a view.Mesh within 16-bit indices even if no vertex is shared. It bounds a shape.
	MaxMeshTriangles = 20_000
	// maxModelTriangles leaves a headset, which draws 75,000 for each eye, enough for a few avatars.
	maxModelTriangles = 60_000
	// maxStoredTriangles counts each model once; maxPlacedTriangles each copy of it.
	maxStoredTriangles = 300_000
	maxPlacedTriangles = 1_000_000
	// maxCopies bounds one entry's copies, and maxPlaces those of all entries.
	maxCopies = 2000
	maxPlaces = 20_000
	maxSolids = 4000
	maxBodies = 1000
	// maxSpheres bounds one body's.
	maxSpheres = 32
	// maxPoints bounds a path, outline or profile as written.
	maxPoints = 128
	// maxSegments bounds all curves and painted shapes together.
	maxSegments = 4000
	// maxEntries bounds every other list: spawns, sockets, steps and so on.
	maxEntries = 256
	// maxName and maxSentence are in characters.
	maxName     = 40
	maxSentence = 400
	// maxScatterWork bounds the distances that scattering may measure.
	maxScatterWork = 20_000_000
)
