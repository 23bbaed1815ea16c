import { stemOfWord } from "./english.ts";

/** Groups of words that programmers use interchangeably. People rarely remember which one a session used. */
const GROUPS = "fix repair resolve solve mend,bug defect fault issue problem,error failure exception fail," +
  "crash panic segfault abort,hang freeze stuck deadlock stall,flaky intermittent sporadic unstable," +
  "slow performance latency perf,fast speed faster optimize speedup,delete remove drop erase purge," +
  "add create introduce implement,update upgrade bump,revert rollback undo,rename move," +
  "duplicate twice double,missing absent lost,wrong incorrect invalid bad,check verify validate," +
  "deploy release ship publish rollout,install setup,start launch boot startup,stop kill terminate shutdown," +
  "login signin auth authentication,logout signout,permission authorization access,password credential secret," +
  "database db,kubernetes k8s,repository repo,directory folder dir,configuration config settings," +
  "documentation docs doc readme,dependency dependencies deps package library lib,environment env," +
  "parameter param argument arg,function func method,variable var,message msg,image picture photo screenshot," +
  "javascript js,typescript ts,python py,postgres postgresql pg,application app,production prod," +
  "development dev,memory ram heap oom,throttle ratelimit,payment charge billing," +
  "email mail,color colour,dialog modal popup,refactor cleanup restructure tidy,certificate cert," +
  "encrypt cipher,async asynchronous,concurrent parallel,schedule cron,spelling typo,timezone tz," +
  "initialize init,temporary temp tmp,maximum max,minimum min,statistics stats metrics,utility util helper";

export function synonymsOf(word: string): string[] {
  const stem = stemOfWord(word);
  const isForm = (other: string): boolean => other.startsWith(stem.slice(0, -1)) && stemOfWord(other) === stem;
  return GROUPS.split(",").filter((group) => group.includes(stem.slice(0, -1))).map((group) => group.split(" "))
    .filter((group) => group.some(isForm)).flatMap((group) => group.filter((other) => !isForm(other)));
}
