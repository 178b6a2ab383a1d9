package memory

import "strings"

// isFiller reports whether a folded word would be in a task whatever that is about. Among many memories their counts would tell, but not among few.
func isFiller(word string) bool { return strings.Contains(fillers, " "+word+" ") }

const fillers = " " +
	"about after again all also always am an and any are as at be because been before both but by can could did do does don done down each " +
	"else even every first for from had has have here how if in instead into is it its just last let like ll may me more most much must my " +
	"never new no nor not now of off on once one only or other our out over please re same should since so some still such than that the " +
	"their them then there these they this those through to too two under unless until up us ve very was we were what when where which " +
	"while who why will with without would you your " +
	"add added adds change changed changes code file files fix fixed fixes get gets make makes need needed needs put run runs see set sure " +
	"task tasks use used uses using want way work works write " +
	"aber alle als auch auf aus bei bitte das dass dem den der des die ein eine einem einen einer es fur hat im immer ist kann mit muss " +
	"mussen nach nicht noch nur oder sich sie sind soll uber um und vom von vor wenn werden wie wird zu zum zur " +
	"au aux avant avec ce cette dans de doit du en est et faut il la le les mais ne ou par pas plus pour que qui sans se sont sur un une " +
	"al antes como con cuando debe del el esta este hay las lo los mas para pero por si sin son su una " +
	"ao com da dos em na nao nos os sem um uma che dei della di gli non per sono dat een het met niet te van voor zijn " +
	"без бы все для до если же за из или как ко на не но нужно от перед по после при так то только что это " +
	"一个 不要 以及 使用 修复 修改 可以 如果 应该 必须 我们 所有 没有 添加 这个 需要 修正 必要 追加 " +
	"니다 습니 합니 하세 세요 하는 하고 해야 에서 으로 한다 있습 입니 수정 추가 "
