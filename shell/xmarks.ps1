# xmarks for PowerShell: dot-source this from your profile. Loading it starts no process.
# The build fills in the short names from the command table.
#
# A function does not get its arguments as they were typed: `--` vanishes, `007` is a number, `a,b` is a list. So every
# name is an alias of a program, except xg, which has to change this shell's directory.

function global:__xmarks_path([string] $Name) {
  Join-Path $PSScriptRoot $(if ($env:OS -eq 'Windows_NT') { "$Name.exe" } else { $Name })
}

# A function's arguments as a program would have got them.
function global:__xmarks_words($Invocation, [object[]] $Values) {
  Set-StrictMode -Off
  $statement = $Invocation.Statement
  if (-not $statement -and $Invocation.Line) { $statement = $Invocation.Line.Substring($Invocation.OffsetInLine - 1) }
  $parsed = [Management.Automation.Language.Parser]::ParseInput("$statement", [ref] $null, [ref] $null)
  $call = $parsed.Find({ $args[0] -is [Management.Automation.Language.CommandAst] }, $false)
  $dashesAt = [array]::IndexOf(@($call.CommandElements | ForEach-Object { $_.Extent.Text }), '--') - 1
  for ($at = 0; $at -le $Values.Count; $at++) {
    if ($at -eq $dashesAt) { '--' }
    # Only psobject remembers how a number was spelled.
    if ($null -ne $Values[$at]) { $Values[$at].ForEach({ $_.psobject.ToString() }) -join ',' }
  }
}

# Each word is passed in quotes, or PowerShell would expand * and ~ in it.
function global:__xmarks_run([string[]] $Words) {
  $PSNativeCommandUseErrorActionPreference = $false
  $quoted = for ($at = 0; $at -lt $Words.Count; $at++) { '"$($Words[{0}])"' -f $at }
  & ([scriptblock]::Create("& (__xmarks_path xmarks) $quoted"))
}

# Windows runs this file for a plain `xmarks`, in preference to the program beside it.
if ($MyInvocation.InvocationName -ne '.') {
  __xmarks_run @(__xmarks_words $MyInvocation $args)
  exit $LASTEXITCODE
}

# Status 99 means that the output is a script for this shell: only it can change its own directory.
function global:__xmarks_go {
  $answer = __xmarks_run ('go', '--shell=powershell' + @(__xmarks_words $MyInvocation $args))
  if ($global:LASTEXITCODE -eq 99) { & ([scriptblock]::Create($answer)) } else { $answer }
}

& {
  $complete = {
    param([string] $Typed, $Call, [int] $Cursor)
    Set-StrictMode -Off
    $before = @($Call.CommandElements | Where-Object { $_.Extent.EndOffset -lt $Cursor } | ForEach-Object { $_.Extent.Text })
    $before[0] = [IO.Path]::GetFileNameWithoutExtension($before[0])
    # Of `a,b`, PowerShell replaces only the part after the comma.
    $word = $Call.CommandElements | Where-Object { $_.Extent.StartOffset -lt $Cursor -and $_.Extent.EndOffset -ge $Cursor }
    $word = if ($word) { $word.Extent.Text.Substring(0, $Cursor - $word.Extent.StartOffset) } else { '' }
    $status, $encoding = $global:LASTEXITCODE, [Console]::OutputEncoding
    try {
      [Console]::OutputEncoding = [Text.UTF8Encoding]::new($false)
      # Windows PowerShell would leave out an empty last word.
      $lines = @(__xmarks_run ('complete', "--typed=$word", '--' + $before) 2>$null)
    } finally {
      $global:LASTEXITCODE = $status
      [Console]::OutputEncoding = $encoding
    }
    # With no answer, PowerShell offers file names.
    if ($lines -eq ':file') { return }
    if ($lines -eq ':dir') {
      return [Management.Automation.CompletionCompleters]::CompleteFilename($Typed) |
        Where-Object ResultType -eq ProviderContainer
    }
    foreach ($line in $lines) {
      $candidate, $about = $line -split "`t"
      $candidate = $candidate.Substring([Math]::Max(0, $word.Length - $Typed.Length))
      [Management.Automation.CompletionResult]::new($candidate, $candidate, 'ParameterValue', "$about ")
    }
  }

  # On Windows, our short names are links to the program; elsewhere they are scripts that name it.
  function Test-Ours([string] $Path) {
    if (-not [IO.File]::Exists($Path)) { return $false }
    if ([IO.FileInfo]::new($Path).Length -eq [IO.FileInfo]::new((__xmarks_path xmarks)).Length) { return $true }
    $start = Get-Content -LiteralPath $Path -TotalCount 2 -ErrorAction Ignore
    "$start" -like '#!*Installed by xmarks*'
  }

  foreach ($name in -split 'xmarks @SHORT_NAMES@') {
    $program = __xmarks_path $name
    if ($name -ne 'xmarks') {
      # Other tools are called xq, for example.
      $first = @(Get-Command $name -CommandType Application -ErrorAction Ignore)
      if (-not (Test-Ours $program) -or ($first -and -not (Test-Ours $first[0].Path))) { continue }
    }
    Set-Alias -Scope Global $name $(if ($name -eq 'xg') { '__xmarks_go' } else { $program })
    Register-ArgumentCompleter -Native -CommandName $name -ScriptBlock $complete
  }
}
