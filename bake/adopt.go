package bake

import (
	"kiln/bake/plan"
	"kiln/scene"
)

// Revision is raised whenever Kiln changes what a job gives. Two machines can share work only if
// theirs are the same.
func Revision() int { return plan.Revision }

// MeshKey names a mesh by its content.
func MeshKey(m *scene.Mesh) scene.Hash { return plan.HashMesh(m) }

// Adopt gives a job that was planned on another machine its sky. It returns an error unless the job
// is then within bounds, and is what its key says.
func Adopt(job *plan.Job, sky *Sky) error {
	job.Sky = sky.ready
	return job.Verify(sky.Key)
}
