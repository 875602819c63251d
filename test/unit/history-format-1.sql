-- history.sqlite as format 1 writes it. Never edit this file: later formats must open it.
PRAGMA foreign_keys = OFF;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE evidence (
    task INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE, result_index INTEGER NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (task, result_index));
INSERT INTO "evidence" VALUES(1,0,'{"pages":[{"url":"https://shop.example/","title":"ร้านชา","text":"ราคา ฿120"}],"links":[{"url":"https://shop.example/tea","text":"ลิงก์"}]}');
INSERT INTO "evidence" VALUES(1,1,'{"pages":[{"url":"https://shop.example/","title":"ร้านชา","text":"ราคา ฿120"}],"links":[{"url":"https://shop.example/tea","text":"ลิงก์"}]}');
CREATE TABLE results (
    task INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE, result_index INTEGER NOT NULL, task_id TEXT NOT NULL,
    status TEXT NOT NULL, label TEXT, target_id TEXT, name TEXT, search_text TEXT NOT NULL, record TEXT NOT NULL,
    PRIMARY KEY (task, result_index));
INSERT INTO "results" VALUES(1,0,'t_ccfe159c222a448e8f9a401431bc784d','done','1','1','บัญชี 1','1 บัญชี 1 read the page. ฿120','{"task_id":"t_ccfe159c222a448e8f9a401431bc784d","index":0,"label":"1","target_id":"1","name":"บัญชี 1","status":"done","summary":"Read the page.","answer":"฿120","output":{},"steps":[],"elapsed_ms":14}');
INSERT INTO "results" VALUES(1,1,'t_2da213f28b7e4d42a7e55b301fc4b067','done','2','2','บัญชี 2','2 บัญชี 2 read the page. ฿120','{"task_id":"t_2da213f28b7e4d42a7e55b301fc4b067","index":1,"label":"2","target_id":"2","name":"บัญชี 2","status":"done","summary":"Read the page.","answer":"฿120","output":{},"steps":[],"elapsed_ms":14}');
INSERT INTO "results" VALUES(2,0,'t_1cbdc133a1724cbeb66f4cd2b6a5592a','done','1','1','บัญชี 1','1 บัญชี 1 read the page.','{"task_id":"t_1cbdc133a1724cbeb66f4cd2b6a5592a","index":0,"label":"1","target_id":"1","name":"บัญชี 1","status":"done","summary":"Read the page.","output":{},"steps":[],"elapsed_ms":1}');
CREATE TABLE task_rows (
    id INTEGER PRIMARY KEY, task INTEGER NOT NULL REFERENCES tasks ON DELETE CASCADE, result_index INTEGER NOT NULL,
    cells TEXT NOT NULL);
INSERT INTO "task_rows" VALUES(1,2,0,'["ชาไทย",45]');
CREATE TABLE tasks (
    id INTEGER PRIMARY KEY, task_id TEXT NOT NULL UNIQUE, sort_key TEXT NOT NULL, status TEXT NOT NULL,
    bridge_id TEXT NOT NULL, pid INTEGER NOT NULL, updated_at INTEGER NOT NULL, search_text TEXT NOT NULL,
    record TEXT NOT NULL);
INSERT INTO "tasks" VALUES(1,'t_04b242364c5c4c25ae1291ddc16922e8','2027-01-08T13:41:53.905Z t_04b242364c5c4c25ae1291ddc16922e8','done','14497316-b787-40c2-96dc-3036c2a69e83',23518,1799415713921,'read the price','{"task_id":"t_04b242364c5c4c25ae1291ddc16922e8","tool":"scripted_task","objective":"Read the price","started_at":"2027-01-08T13:41:53.905Z","ended_at":"2027-01-08T13:41:53.921Z","status":"done","counts":{"done":2},"target_field":"profile_id","columns":[],"row_count":0}');
INSERT INTO "tasks" VALUES(2,'t_1cbdc133a1724cbeb66f4cd2b6a5592a','2027-01-08T13:41:53.931Z t_1cbdc133a1724cbeb66f4cd2b6a5592a','done','14497316-b787-40c2-96dc-3036c2a69e83',23518,1799415713932,'collect items','{"task_id":"t_1cbdc133a1724cbeb66f4cd2b6a5592a","tool":"scripted_task","objective":"Collect items","started_at":"2027-01-08T13:41:53.931Z","ended_at":"2027-01-08T13:41:53.932Z","status":"done","counts":{"done":1},"target_field":"profile_id","columns":["ชื่อ","giá"],"row_count":1}');
CREATE INDEX tasks_by_sort_key ON tasks (sort_key);
CREATE INDEX tasks_by_status ON tasks (status, updated_at);
CREATE INDEX results_by_task_id ON results (task_id);
CREATE INDEX results_by_filter ON results (task, status, label, target_id, name);
CREATE INDEX rows_by_task ON task_rows (task);
COMMIT;
