package episode

import (
	"context"
	"encoding/json"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"deckd/actors/deck"
	"deckd/actors/episode/evidence"
)

const (
	// A repository whose commits have not changed is looked at again after followAgain, for what time alone settles.
	followAgain = time.Hour
	perFollow   = 1000
)

var unfollowed = deck.Problem{
	Code: "episode_git", Warning: true, Message: "the edits of some episodes could not be followed in git",
	Fix: "the log names the repository and the cause",
}

// repo is a project as it was when its episodes were last followed.
type repo struct {
	stamp string
	at    time.Time
	news  bool // it has episodes that never were
}

// follow brings the fate of edits up to date wherever that may have changed. The caller holds reading.
func (e *Episodes) follow(ctx context.Context) error {
	type errand struct {
		project string
		least   Following
		now     repo
		settled bool
	}
	var errands []*errand
	for project, last := range e.repos {
		if now := (repo{stamp: e.RepoStamp(project), at: time.Now()}); now.stamp != last.stamp || now.at.Sub(last.at) > followAgain {
			errands = append(errands, &errand{project: project, least: Followed, now: now})
		} else if last.news {
			errands = append(errands, &errand{project: project, least: Unfollowed, now: repo{stamp: last.stamp, at: last.at}})
		}
	}
	followers, followersCtx := errgroup.WithContext(ctx)
	followers.SetLimit(min(runtime.NumCPU(), maxReaders))
	for _, errand := range errands {
		followers.Go(func() error {
			ids, err := e.Store.FollowedEpisodes(followersCtx, errand.project, errand.least)
			if errand.settled = errand.least == Followed; len(ids) >= bulkJobs {
				defer e.Bulk()()
			}
			for batch := range slices.Chunk(ids, perFollow) {
				settled, err := e.followBatch(followersCtx, errand.project, batch)
				if errand.settled = errand.settled && settled; err != nil {
					return err
				}
			}
			return err
		})
	}
	if err := followers.Wait(); err != nil {
		return err
	}
	for _, errand := range errands {
		if e.repos[errand.project] = errand.now; errand.settled {
			delete(e.repos, errand.project)
		}
	}
	return nil
}

// followBatch reports whether all of the episodes are settled now. A fault of git is reported, and changes nothing.
func (e *Episodes) followBatch(ctx context.Context, project string, ids []string) (settled bool, err error) {
	defer e.work.Add(1)
	readings := make([]*evidence.Reading, len(ids))
	for i, id := range ids {
		data, err := e.Store.EpisodeReading(ctx, id)
		if err != nil {
			return false, err
		}
		if readings[i] = new(evidence.Reading); json.Unmarshal(data, readings[i]) != nil {
			readings[i] = nil
		}
	}
	known := slices.DeleteFunc(slices.Clone(readings), func(reading *evidence.Reading) bool { return reading == nil })
	if err := contained(func() error { return evidence.Follow(ctx, e.History, project, known) }); err != nil {
		if ctx.Err() == nil {
			e.Problems.Report(unfollowed, "project", project, "error", err)
		}
		return false, ctx.Err()
	}
	settled = true
	for from := 0; from < len(ids); from += perCommit {
		to := min(from+perCommit, len(ids))
		all, err := e.saveFates(ctx, ids[from:to], readings[from:to])
		if settled = settled && all; err != nil {
			return false, err
		}
	}
	return settled, nil
}

func (e *Episodes) saveFates(ctx context.Context, ids []string, readings []*evidence.Reading) (settled bool, err error) {
	e.work.Add(1)
	e.writing.Lock()
	defer e.writing.Unlock()
	var change Change
	settled = true
	for i, id := range ids {
		stored, err := e.Store.Episode(ctx, id)
		if err != nil {
			return false, err
		}
		r, following := stored, Followed
		// A reading by other rules, whose transcript is gone, keeps what those found.
		if readings[i] == nil || r.Version != evidence.Version {
			r.Following = Settled
		} else {
			if r.Boundary != deck.StillOpen && readings[i].Settled(time.Now()) {
				following = Settled
			}
			if err := r.take(readings[i], following); err != nil {
				return false, err
			}
		}
		r.settle()
		if settled = settled && r.Following == Settled; !r.same(&stored) {
			change.Records = append(change.Records, &r)
		}
	}
	return settled, e.save(ctx, change)
}
