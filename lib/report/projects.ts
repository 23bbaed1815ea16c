import { unlessForbidden } from "../core/errors.ts";
import { statOf } from "../core/files.ts";
import { basename, isWithin } from "../core/paths.ts";
import { findRepositories, namesOfRepository, type Repository, worktreesOf } from "../core/repository.ts";
import type { Session } from "../core/session.ts";
import type { Store } from "../store/store.ts";
import { Usage } from "../store/usage.ts";

type Whereabouts = Pick<Session, "dir" | "repository">;

/** A repository with all of its worktrees, or a directory that is in none. */
export interface Project {
  /** The top of the main worktree, or the directory. Empty if that is unknown. */
  path: string;
  repository?: Repository;
}

/** The project of each session, by its key. Sessions of one project share the object. */
export async function projectsOfSessions(store: Store): Promise<Map<string, Project>> {
  const places = await store.part(Usage).places();
  const projects = new Projects(places.flatMap(({ dir }) => dir || []));
  const isThere = ({ dir }: Whereabouts): boolean => Boolean(dir && unlessForbidden(() => statOf(dir)));
  const { there = [], gone = [] } = Object.groupBy(places, (place) => isThere(place) ? "there" : "gone");
  const bySession = new Map<string, Project>();
  const assign = (keys: string[], project: Project): void => keys.forEach((key) => bySession.set(key, project));
  // Directories that still exist come first, because their repositories help to place the deleted ones.
  for (const { dir, keys } of there) assign(keys, projects.around(dir!));
  for (const place of gone) assign(place.keys, projects.ofRemoved(place));
  return bySession;
}

class Projects {
  readonly #byPath = new Map<string, Project>();
  readonly #repositories: Map<string, Repository | undefined>;
  /** The projects by the names that sessions record for their repository, and by the paths of their worktrees. */
  #known?: { names: Map<string, Project>; worktrees: [string, Project][] };

  constructor(dirs: string[]) {
    this.#repositories = new Map(findRepositories(dirs).map((repository, at) => [dirs[at], repository]));
  }

  around(dir: string): Project {
    const repository = this.#repositories.get(dir);
    const path = repository ? pathOf(repository) : dir;
    if (!this.#byPath.has(path)) this.#byPath.set(path, { path, repository });
    return this.#byPath.get(path)!;
  }

  ofRemoved({ dir = "", repository: name }: Whereabouts): Project {
    const { names, worktrees } = this.#known ??= this.#lookAtRepositories();
    const project = (name ? names.get(name) : undefined) ?? worktrees.find(([top]) => isWithin(dir, top))?.[1] ??
      this.around(dir);
    if (name) names.set(name, project);
    return project;
  }

  #lookAtRepositories(): { names: Map<string, Project>; worktrees: [string, Project][] } {
    const each = (textsOf: (repository: Repository) => string[]): [string, Project][] =>
      [...this.#byPath.values()].flatMap((project) =>
        (project.repository ? textsOf(project.repository) : []).map((text): [string, Project] => [text, project])
      );
    return {
      names: new Map(each(namesOfRepository)),
      worktrees: each(worktreesOf).sort(([a], [b]) => b.length - a.length),
    };
  }
}

/** A project's path. A bare repository has no main worktree, so one like `shop/.bare` takes its parent folder. */
function pathOf({ root, gitDir, commonDir, mainRoot }: Repository): string {
  if (basename(commonDir) === ".git") return mainRoot;
  return gitDir === commonDir ? root : commonDir.replace(/\/\.[^/]+$/, "");
}
